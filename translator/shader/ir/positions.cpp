#include "translator/shader/ir/positions.h"

#include <algorithm>

namespace ptxvk::shader {

Positions::Positions(const Function& function)
    : function_(function),
      values_(function.values.size()),
      blocks_(function.blocks.size()),
      sets_(function.variables.size()) {
  number(BlockId::Entry);
}

void Positions::number(BlockId block) {
  for (const ValueId id : function_[block]) {
    const Instruction& instruction = function_[id];
    ValueInfo& info = values_[indexOf(id)];
    info.block = block;
    info.position = info.end = ++count_;
    order_.push_back(id);
    if (instruction.is(Op::Set)) sets_[instruction.immediate].push_back(count_);
    if (!instruction.hasBlocks()) continue;
    const BlockInfo outer = (*this)[block];
    for (const BlockId inner : {instruction.body, instruction.otherwise}) {
      blocks_[static_cast<uint32_t>(inner)] = {
          id, block, outer.depth + 1, outer.loopDepth + (instruction.is(Op::Loop) ? 1 : 0)};
      number(inner);
    }
    info.end = ++count_;
  }
}

uint32_t Positions::horizon(ValueId definition, BlockId block, uint32_t position) const {
  const uint32_t loopDepth = (*this)[blockOf(definition)].loopDepth;
  for (; (*this)[block].loopDepth > loopDepth; block = (*this)[block].parent)
    position = std::max(position, endOf((*this)[block].owner));
  return position;
}

bool Positions::isSetBetween(uint64_t variable, uint32_t first, uint32_t last) const {
  return hasBetween(sets_[variable], first, last);
}

bool hasBetween(const std::vector<uint32_t>& positions, uint32_t first, uint32_t last) {
  const auto next = std::ranges::upper_bound(positions, first);
  return next != positions.end() && *next < last;
}

}  // namespace ptxvk::shader
