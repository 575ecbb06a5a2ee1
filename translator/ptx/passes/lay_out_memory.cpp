#include "translator/ptx/passes/lay_out_memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/demangle.h"
#include "translator/limits.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::passes {
namespace {

using ir::Space;

/// Places a variable at or after `end`, and moves that past it.
void append(ir::Variable& variable, uint32_t& end, uint64_t limit) {
  variable.offset = ir::alignUp(end, variable.alignment);
  if (variable.offset + variable.size() > limit) {
    throw DiagnosticError(
        variable.location,
        fmt::format("with '{}', the .{} space is larger than the limit of {} bytes",
                    readableName(variable.name), ir::nameOf(variable.space), limit));
  }
  end = static_cast<uint32_t>(variable.offset + variable.size());
}

}  // namespace

uint32_t layOutShared(ir::Module& module) {
  uint32_t end = 0;
  uint32_t dynamicAlignment = 1;
  for (ir::Variable& variable : module.variables) {
    if (variable.isDynamicShared()) {
      // Programs cast the dynamic array to vector types, whatever it declares.
      dynamicAlignment = std::max({dynamicAlignment, variable.alignment, 16U});
    } else if (variable.space == Space::Shared) {
      append(variable, end, limits::kSharedBytes);
    }
  }
  end = static_cast<uint32_t>(ir::alignUp(end, dynamicAlignment));
  for (ir::Variable& variable : module.variables) {
    if (variable.isDynamicShared()) variable.offset = end;
  }
  return end;
}

uint32_t layOutLocal(ir::Module& module) {
  std::vector<bool> isInFrame(module.variables.size());
  for (const ir::Function& function : module.functions) {
    for (const ir::VariableId id : function.variables) isInFrame[id] = true;
  }
  std::vector<uint32_t> frameStart(module.functions.size());
  for (ir::VariableId id = 0; id < isInFrame.size(); ++id) {
    if (module.variables[id].space != Space::Local || isInFrame[id]) continue;
    append(module.variables[id], frameStart[0], limits::kLocalBytesPerThread);
  }

  uint32_t total = 0;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    uint32_t end = frameStart[i];
    for (const ir::VariableId id : module.functions[i].variables) {
      if (module.variables[id].space != Space::Local) continue;
      append(module.variables[id], end, limits::kLocalBytesPerThread);
    }
    total = std::max(total, end);
    ir::forEachInstruction(module.functions[i], [&](const ir::Instruction& instruction) {
      if (!instruction.is(ir::Opcode::Call)) return;
      uint32_t& start = frameStart[instruction.operands[1].id];
      start = std::max(start, end);
    });
  }
  return total;
}

uint32_t layOutParameters(ir::Module& module) {
  uint32_t end = 0;
  for (const ir::Operand& formal : module.functions[0].parameters)
    append(module.variables[formal.id], end, limits::kParameterBytes);
  return end;
}

}  // namespace ptxvk::passes
