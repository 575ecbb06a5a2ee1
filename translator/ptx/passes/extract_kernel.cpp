#include "translator/ptx/passes/extract_kernel.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "translator/demangle.h"
#include "translator/limits.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/ir/system_calls.h"
#include "translator/ptx/passes/lower_indirect_calls.h"

namespace ptxvk::passes {
namespace {

using ir::Operand;

class Extractor {
 public:
  Extractor(const ir::Module& source, Diagnostics& diagnostics)
      : source_(source), diagnostics_(diagnostics) {}

  ir::Module run(ir::FunctionId kernel) {
    static_cast<ir::ModuleHeader&>(result_) = source_;
    const ir::Function& entry = source_.functions[kernel];
    if (entry.blocks.empty() && entry.errors.empty())
      diagnostics_.push_back({entry.location, "this kernel has no body"});
    request(kernel);
    while (result_.functions.size() < requested_.size()) {
      if (requested_.size() > limits::kFunctions) {
        throw DiagnosticError(entry.location,
                              fmt::format("this kernel reaches more than the limit of {} functions",
                                          limits::kFunctions));
      }
      result_.functions.push_back(
          copyFunction(source_.functions[requested_[result_.functions.size()]]));
    }
    return std::move(result_);
  }

 private:
  ir::FunctionId request(ir::FunctionId id) {
    const auto [entry, isNew] = functionIds_.emplace(id, requested_.size());
    if (isNew) requested_.push_back(id);
    return entry->second;
  }

  ir::Function copyFunction(ir::Function function) {
    diagnostics_.insert(diagnostics_.end(), function.errors.begin(), function.errors.end());
    if (!function.errors.empty()) return {};
    numberFunctionAddresses(function);
    endThreadsAtAssertions(function);
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call)) return checkCall(instruction);
      ir::forEachSource(instruction,
                        [&](const Operand& o) { checkDefined(o, instruction.location); });
    });
    ir::forEachOperandIn(function, [&](Operand& operand) {
      if (operand.isVariable()) operand.id = copyVariable(operand.id);
      if (operand.is(Operand::Kind::Function)) operand.id = request(operand.id);
    });
    std::erase_if(function.variables, [&](auto id) { return !variableIds_.contains(id); });
    for (ir::VariableId& variable : function.variables) variable = variableIds_.at(variable);
    return function;
  }

  void endThreadsAtAssertions(ir::Function& function) const {
    const std::vector<ir::BlockId> failures =
        ir::isolateInstructions(function, [&](const ir::Instruction& i) {
          return i.is(ir::Opcode::Call) && !i.isIndirectCall() &&
                 ir::systemCallOf(source_.functions[i.operands[1].id]) ==
                     ir::SystemCall::FailAssertion;
        });
    for (const ir::BlockId block : failures)
      function.blocks[block].terminator = {ir::Terminator::Kind::Exit};
    if (!failures.empty()) ir::removeUnreachableBlocks(function);
  }

  void checkCall(const ir::Instruction& call) {
    if (call.isIndirectCall()) {
      for (const ir::FunctionId id : possibleCallees(source_, call)) request(id);
      return;
    }
    const ir::Function& callee = source_.functions[call.operands[1].id];
    const auto refuse = [&](std::string_view why, bool isMissing = false) {
      diagnostics_.push_back({call.location,
                              fmt::format("cannot call '{}': {}", readableName(callee.name), why),
                              isMissing});
    };
    if (callee.isKernel) return refuse("it is a kernel");
    if (!callee.blocks.empty() || !callee.errors.empty() ||
        ir::systemCallOf(callee) != ir::SystemCall::None)
      return;
    const std::string_view feature = ir::whyMeaningless(callee.name);
    if (feature.empty())
      return refuse("this module does not define it; link it with one that does", true);
    refuse(fmt::format("{} have no meaning on Vulkan", feature));
  }

  /// Checks a variable that an instruction names, and those in its initialiser.
  void checkDefined(const Operand& symbol, Location location) {
    if (!symbol.isVariable()) return;
    for (std::vector<const Operand*> pending{&symbol}; !pending.empty();) {
      const Operand& target = *pending.back();
      pending.pop_back();
      if (!target.isVariable() || !checked_.insert(target.id).second) continue;
      const ir::Variable& variable = source_.variables[target.id];
      if (variable.linkage == ir::Linkage::Extern && variable.space != ir::Space::Shared) {
        diagnostics_.push_back(
            {location, fmt::format("this module does not define '{}'", readableName(variable.name)),
             true});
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
  std::vector<ir::FunctionId> requested_;
  std::unordered_map<ir::FunctionId, ir::FunctionId> functionIds_;
  std::unordered_set<ir::VariableId> checked_;
  std::unordered_map<ir::VariableId, ir::VariableId> variableIds_;
};

}  // namespace

ir::Module extractKernel(const ir::Module& module, uint32_t kernel, Diagnostics& diagnostics) {
  return Extractor(module, diagnostics).run(kernel);
}

}  // namespace ptxvk::passes
