#include "translator/shader/optimize/known_bits.h"

#include <algorithm>
#include <bit>

#include "translator/ptx/ir/special_registers.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::shader {
namespace {

constexpr uint64_t kAnything = UINT64_MAX;

uint32_t lengthOf(uint64_t bits) { return static_cast<uint32_t>(std::bit_width(bits)); }

uint32_t trailingZerosOf(uint64_t bits) { return static_cast<uint32_t>(std::countr_zero(bits)); }
uint64_t bitsBetween(uint32_t first, uint32_t end) {
  return ir::lowBits(end) & ~ir::lowBits(first);
}

uint64_t ofSpecial(ir::Special special) {
  if (special == ir::Special::LaneId) return 31;
  return special == ir::Special::Tid ? 1023 : special == ir::Special::Ntid ? 2047 : kAnything;
}

}  // namespace

void KnownBits::learn(ValueId id) {
  const Instruction& instruction = function_[id];
  if (!instruction.type.isInteger() || instruction.type.length != 1) return;
  if (zeros_.size() <= indexOf(id)) zeros_.resize(function_.values.size());
  zeros_[indexOf(id)] = ~derive(instruction);
}

uint64_t KnownBits::possible(ValueId id) const {
  const Instruction& value = function_[id];
  if (value.is(Op::Constant)) return value.immediate;
  if (value.is(Op::Symbol)) return module_.symbols[value.immediate].offset;
  const uint64_t all = ir::lowBits(value.type.width() * value.type.length);
  return indexOf(id) < zeros_.size() ? all & ~zeros_[indexOf(id)] : all;
}

uint64_t KnownBits::derive(const Instruction& instruction) const {
  if (instruction.is(Op::Special))
    return ofSpecial(static_cast<ir::Special>(instruction.immediate / 4));
  if (instruction.operands.empty()) return kAnything;
  const Instruction& first = function_[instruction.operands[0]];
  const Instruction& last = function_[instruction.operands.back()];
  const uint64_t a = possible(instruction.operands[0]);
  const uint64_t b = possible(instruction.operands.back());
  const bool mayBeNegative = first.type.isSigned() && lengthOf(a | b) >= first.type.width();
  const bool isLastConstant = last.is(Op::Constant);
  switch (instruction.op) {
    case Op::And: return a & b;
    case Op::Or:
    case Op::Xor: return a | b;
    case Op::Select: return possible(instruction.operands[1]) | b;
    case Op::Add: return bitsBetween(trailingZerosOf(a | b), lengthOf(a | b) + 1);
    case Op::Mul:
      return bitsBetween(trailingZerosOf(a) + trailingZerosOf(b), lengthOf(a) + lengthOf(b));
    case Op::Shl: return isLastConstant ? a << b % 64 : kAnything;
    case Op::Shr:
      return mayBeNegative ? kAnything : isLastConstant ? a >> b % 64 : ir::lowBits(lengthOf(a));
    case Op::Min: return mayBeNegative ? kAnything : ir::lowBits(lengthOf(std::min(a, b)));
    case Op::Bitcast: return a;
    case Op::Convert: return mayBeNegative || first.type.isFloat() ? kAnything : a;
    case Op::Intrinsic:
      return instruction.name == "bitfieldExtract" && first.type == kU32 && isLastConstant
                 ? ir::lowBits(static_cast<uint32_t>(b))
                 : kAnything;
    default: return kAnything;
  }
}

}  // namespace ptxvk::shader
