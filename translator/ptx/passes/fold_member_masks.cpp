#include "translator/ptx/passes/fold_member_masks.h"

#include <set>

#include "translator/ptx/analysis/definitions.h"
#include "translator/ptx/analysis/graph.h"

namespace ptxvk::passes {
namespace {

/// The number that every path leaves in a register, before an instruction of a block.
std::optional<uint64_t> valueAt(const ir::Instruction& use, ir::BlockId start,
                                std::span<const analysis::Definitions::Site> definitions,
                                const analysis::Graph& predecessors) {
  std::optional<uint64_t> value;
  std::set<ir::BlockId> seen;
  bool isFirst = true;
  for (std::vector<ir::BlockId> pending{start}; !pending.empty(); isFirst = false) {
    const ir::BlockId block = pending.back();
    pending.pop_back();
    const ir::Instruction* last = nullptr;
    for (const auto& site : definitions) {
      if (site.block == block && (!isFirst || site.instruction < &use) &&
          (last == nullptr || site.instruction > last))
        last = site.instruction;
    }
    if (last == nullptr) {
      for (const ir::BlockId earlier : predecessors[block]) {
        if (seen.insert(earlier).second) pending.push_back(earlier);
      }
      continue;
    }
    if (!last->is(ir::Opcode::Mov) || last->guard || !last->operands[0].isRegister() ||
        !last->operands[1].isImmediate() ||
        value.value_or(last->operands[1].value) != last->operands[1].value)
      return std::nullopt;
    value = last->operands[1].value;
  }
  return value;
}

}  // namespace

void foldMemberMasks(ir::Function& function) {
  const analysis::Definitions definitions(function);
  const analysis::Graph predecessors = analysis::reversed(analysis::controlFlowOf(function));
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    for (ir::Instruction& instruction : function.blocks[block].instructions) {
      if (instruction.form->family != ir::Family::Warp || !instruction.has(ir::Modifier::Sync))
        continue;
      ir::Operand& mask = instruction.operands.back();
      std::optional<uint64_t> value = definitions.constant(mask);
      if (mask.isRegister() && definitions.of(mask.id).size() > 1)
        value = valueAt(instruction, block, definitions.of(mask.id), predecessors);
      if (value) mask = {.kind = ir::Operand::Kind::Immediate, .type = mask.type, .value = *value};
    }
  }
}

}  // namespace ptxvk::passes
