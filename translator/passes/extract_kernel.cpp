#include "translator/passes/extract_kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "translator/ir/module.h"
#include "translator/limits.h"

namespace ptxvk::passes {
namespace {

using ir::Operand;

class Extractor {
 public:
  Extractor(const ir::Module& source, Diagnostics& diagnostics)
      : source_(source), diagnostics_(diagnostics) {}

  ir::Module run(ir::FunctionId kernel) {
    visit(kernel, 0);
    std::reverse(order_.begin(), order_.end());
    std::unordered_map<ir::FunctionId, ir::FunctionId> functionIds;
    for (const ir::FunctionId id : order_) functionIds.emplace(id, functionIds.size());

    static_cast<ir::ModuleHeader&>(result_) = source_;
    for (const ir::FunctionId id : order_) {
      ir::Function& function = result_.functions.emplace_back(source_.functions[id]);
      ir::forEachOperandIn(function, [&](Operand& operand) {
        if (operand.isVariable()) operand.id = copyVariable(operand.id);
        if (operand.is(Operand::Kind::Function)) operand.id = functionIds[operand.id];
      });
      std::erase_if(function.variables, [&](auto v) { return !variableIds_.contains(v); });
      for (ir::VariableId& variable : function.variables) variable = variableIds_.at(variable);
    }
    return std::move(result_);
  }

 private:
  void visit(ir::FunctionId id, uint32_t depth) {
    const ir::Function& function = source_.functions[id];
    isOnPath_[id] = true;
    diagnostics_.insert(diagnostics_.end(), function.errors.begin(), function.errors.end());
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call)) return visitCall(instruction, depth);
      ir::forEachSource(instruction,
                        [&](const Operand& o) { checkAddress(o, instruction.location); });
    });
    isOnPath_[id] = false;
    order_.push_back(id);
  }

  void visitCall(const ir::Instruction& call, uint32_t depth) {
    const ir::FunctionId id = call.operands[1].id;
    const ir::Function& callee = source_.functions[id];
    const auto refuse = [&](std::string_view why) {
      diagnostics_.push_back(
          {call.location, fmt::format("cannot call '{}': {}", callee.name, why)});
    };
    const auto known = isOnPath_.find(id);
    if (callee.isKernel) return refuse("it is a kernel");
    if (callee.blocks.empty() && callee.errors.empty())
      return refuse("this module does not define it");
    if (known != isOnPath_.end() && known->second) return refuse("recursion is not supported");
    if (depth >= limits::kCallDepth) {
      return refuse(fmt::format("calls nest more than {} deep", limits::kCallDepth));
    }
    if (known == isOnPath_.end()) visit(id, depth + 1);
  }

  /// Checks a symbol that an instruction names, and those in its initialiser.
  void checkAddress(const Operand& symbol, Location location) {
    if (!symbol.isVariable() && !symbol.is(Operand::Kind::Function)) return;
    for (std::vector<const Operand*> pending{&symbol}; !pending.empty();) {
      const Operand& target = *pending.back();
      pending.pop_back();
      if (!target.isVariable()) {
        diagnostics_.push_back(
            {location, fmt::format("the address of function '{}' is not supported",
                                   source_.functions[target.id].name)});
        continue;
      }
      if (!checked_.insert(target.id).second) continue;
      const ir::Variable& variable = source_.variables[target.id];
      if (variable.linkage == ir::Linkage::Extern && variable.space != ir::Space::Shared) {
        diagnostics_.push_back(
            {location, fmt::format("this module does not define '{}'", variable.name)});
      }
      for (const ir::Relocation& relocation : variable.relocations)
        pending.push_back(&relocation.target);
    }
  }

  ir::VariableId copyVariable(ir::VariableId id) {
    const auto [entry, isNew] = variableIds_.emplace(id, result_.variables.size());
    if (isNew) {
      ir::Variable& copy = result_.variables.emplace_back(source_.variables[id]);
      copy.initial = {};
      copy.relocations = {};
    }
    return entry->second;
  }

  const ir::Module& source_;
  Diagnostics& diagnostics_;
  ir::Module result_;
  std::vector<ir::FunctionId> order_;
  /// Has each function seen so far.
  std::unordered_map<ir::FunctionId, bool> isOnPath_;
  std::unordered_set<ir::VariableId> checked_;
  std::unordered_map<ir::VariableId, ir::VariableId> variableIds_;
};

}  // namespace

ir::Module extractKernel(const ir::Module& module, uint32_t kernel, Diagnostics& diagnostics) {
  return Extractor(module, diagnostics).run(kernel);
}

}  // namespace ptxvk::passes
