#include "translator/ptx/analysis/member_masks.h"

#include <algorithm>
#include <bit>

namespace ptxvk::analysis {
namespace {

using ir::Instruction;
using ir::Modifier;
using ir::Opcode;

LaneBits commonBitsOf(uint32_t lanes) {
  LaneBits common = kAllLaneBits;
  for (int lane = 0; lane < 32; ++lane) {
    if ((lanes >> lane & 1) != 0) common &= ~(lane ^ std::countr_zero(lanes));
  }
  return common;
}

/// The size of a tile whose mask is made as in `0xff << (lane & 24)`, or 0.
uint32_t tileSizeOf(const Instruction* shift, const Definitions& definitions,
                    const Divergence& divergence) {
  if (shift == nullptr || !shift->is(Opcode::Shl) || !shift->operands[2].isRegister()) return 0;
  const uint64_t lanes = definitions.constant(shift->operands[1]).value_or(0);
  const auto size = static_cast<uint32_t>(std::countr_one(lanes));
  const bool isAligned = (divergence.possibleBits[shift->operands[2].id] & (size - 1)) == 0;
  return std::has_single_bit(size) && lanes == ir::lowBits(size) && isAligned ? size : 0;
}

}  // namespace

bool waitsForLanes(const Instruction& instruction) {
  return instruction.has(ir::Effect::BlockCollective) ||
         (instruction.has(ir::Effect::WarpCollective) && instruction.has(Modifier::Sync) &&
          instruction.awaits != ir::Awaits::Nobody);
}

bool areAlike(const Instruction& a, const Instruction& b) {
  constexpr ir::ModifierSet kSpellings{Modifier::Aligned, Modifier::Cta};
  return a.opcode() == b.opcode() && a.modifiers - kSpellings == b.modifiers - kSpellings &&
         a.types == b.types && a.operands.size() == b.operands.size();
}

MemberMask memberMaskOf(const Instruction& instruction, const Definitions& definitions,
                        const Divergence& divergence) {
  if (instruction.form->family != ir::Family::Warp) return {UINT32_MAX};
  const ir::Operand& mask = definitions.original(instruction.operands.back());
  if (const std::optional<uint64_t> constant = definitions.constant(mask)) {
    const auto lanes = static_cast<uint32_t>(*constant);
    return {lanes, commonBitsOf(lanes)};
  }
  if (const uint32_t size = tileSizeOf(definitions.onlyOne(mask), definitions, divergence))
    return {.commonBits = static_cast<LaneBits>(kAllLaneBits & ~(size - 1))};
  std::vector<const Instruction*> votes = definitions.producers(mask);
  // A loop's mask starts as a number.
  std::erase_if(votes, [](const Instruction* producer) {
    return producer->is(Opcode::Mov) && producer->operands[1].isImmediate();
  });
  const auto isVote = [](const Instruction* producer) {
    return producer->is(Opcode::Vote) || producer->is(Opcode::ActiveMask) ||
           producer->is(Opcode::Match);
  };
  if (!votes.empty() && std::ranges::all_of(votes, isVote)) return {.votes = votes};
  return {.isAgreed = mask.isRegister() && divergence.registers[mask.id] == 0};
}

}  // namespace ptxvk::analysis
