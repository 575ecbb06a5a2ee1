#include "translator/ptx/passes/drop_refused.h"

#include <fmt/format.h>

#include "translator/demangle.h"
#include "translator/ptx/analysis/graph.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::passes {

void dropRefusedFunctions(ir::Module& module, Diagnostics& diagnostics) {
  analysis::Graph callers(module.functions.size());
  std::vector<analysis::Node> unusable;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function& function = module.functions[id];
    if (!function.errors.empty() || function.blocks.empty()) {
      unusable.push_back(id);
      continue;
    }
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (!instruction.is(ir::Opcode::Call)) return;
      const ir::Function& callee = module.functions[instruction.operands[1].id];
      callers[instruction.operands[1].id].push_back(id);
      if (callee.blocks.empty() && callee.errors.empty()) {
        diagnostics.push_back(
            {instruction.location,
             fmt::format("cannot widen a call of '{}': this module does not define it",
                         readableName(callee.name))});
      }
    });
  }
  const std::vector<bool> isDropped = analysis::reachableFrom(callers, unusable);
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    if (isDropped[id])
      module.functions[id] = {.variables = std::move(module.functions[id].variables)};
  }
}

}  // namespace ptxvk::passes
