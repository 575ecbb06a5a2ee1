#include "translator/ptx/analysis/definitions.h"

#include <numeric>
#include <set>

namespace ptxvk::analysis {
namespace {

using ir::Operand;

bool isCopy(const ir::Instruction& instruction) {
  return instruction.is(ir::Opcode::Mov) && instruction.operands[0].isRegister() &&
         instruction.operands[1].elements.empty() && !instruction.operands[1].negated;
}

}  // namespace

Definitions::Definitions(const ir::Function& function) : starts_(function.registers.size() + 1) {
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    ir::forEachDefinition(instruction, [&](const Operand& result) { ++starts_[result.id]; });
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  sites_.resize(starts_.back());
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      ir::forEachDefinition(instruction, [&](const Operand& result) {
        sites_[--starts_[result.id]] = {&instruction, block};
      });
    }
  }
}

const ir::Instruction* Definitions::onlyOne(const Operand& operand) const {
  return operand.isRegister() && of(operand.id).size() == 1 ? of(operand.id)[0].instruction
                                                            : nullptr;
}

const Operand& Definitions::original(const Operand& operand) const {
  // Copies may form a cycle.
  constexpr int kLongestChain = 16;
  const Operand* found = &operand;
  for (int i = 0; i < kLongestChain; ++i) {
    const ir::Instruction* copy = onlyOne(*found);
    if (copy == nullptr || !isCopy(*copy)) break;
    found = &copy->operands[1];
  }
  return *found;
}

std::optional<uint64_t> Definitions::constant(const Operand& operand) const {
  const Operand& found = original(operand);
  return found.isImmediate() ? std::optional(found.value) : std::nullopt;
}

std::vector<const ir::Instruction*> Definitions::producers(const Operand& operand) const {
  std::vector<const ir::Instruction*> found;
  if (!operand.isRegister()) return found;
  std::set<ir::RegisterId> seen{operand.id};
  for (std::vector<ir::RegisterId> pending{operand.id}; !pending.empty();) {
    const std::span<const Site> sites = of(pending.back());
    pending.pop_back();
    for (const Site& site : sites) {
      const ir::Instruction& instruction = *site.instruction;
      if (!isCopy(instruction) || !instruction.operands[1].isRegister()) {
        found.push_back(&instruction);
      } else if (seen.insert(instruction.operands[1].id).second) {
        pending.push_back(instruction.operands[1].id);
      }
    }
  }
  return found;
}

}  // namespace ptxvk::analysis
