#include <algorithm>

#include "tools/compare/reference/operation.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;

__extension__ using Uint128 = unsigned __int128;

/// The half of a product that the operation asks for, or all of it.
Int128 productOf(const Operation& operation, Int128 a, Int128 b) {
  // Two unsigned 64-bit factors overflow the signed type, but leave the right bits.
  const auto product = static_cast<Int128>(static_cast<Uint128>(a) * static_cast<Uint128>(b));
  return operation.has(Modifier::Hi) ? product >> operation.width : product;
}

Int128 product24(const Operation& operation, const Values& in) {
  const Int128 product =
      integerOf(in[0], 24, operation.isSigned) * integerOf(in[1], 24, operation.isSigned);
  return operation.has(Modifier::Hi) ? product >> 16 : product;
}

Int128 dotProduct(const Operation& operation, const Values& in) {
  const uint32_t count = operation.is(Opcode::Dp4a) ? 4 : 2;
  const uint32_t firstByte = operation.has(Modifier::Hi) ? 2 : 0;
  Int128 sum = in[2];
  for (uint32_t i = 0; i < count; ++i) {
    sum += integerOf(fieldOf(in[0], i, 32 / count), 32 / count, operation.isSigned) *
           integerOf(fieldOf(in[1], firstByte + i, 8), 8, ir::isSigned(operation.types[1]));
  }
  return sum;
}

Int128 compute(const Operation& operation, Int128 a, Int128 b, const Values& in) {
  const auto addend = [&] {
    return integerOf(in[2], operation.width * (operation.has(Modifier::Wide) ? 2 : 1),
                     operation.isSigned);
  };
  const auto rectified = [&](Int128 value) {
    return operation.has(Modifier::Relu) && value < 0 ? 0 : value;
  };
  switch (operation.opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return productOf(operation, a, b);
    case Opcode::Mad:
      return integerOf(static_cast<uint64_t>(productOf(operation, a, b)), 64, true) + addend();
    case Opcode::Mul24: return product24(operation, in);
    case Opcode::Mad24: return product24(operation, in) + addend();
    case Opcode::Sad: return (a < b ? b - a : a - b) + addend();
    // The ISA leaves a division by zero to the machine, and NVIDIA's sets every bit.
    case Opcode::Div: return b == 0 ? -1 : a / b;
    case Opcode::Rem: return b == 0 ? -1 : a % b;
    case Opcode::Abs: return a < 0 ? -a : a;
    case Opcode::Neg: return -a;
    case Opcode::Min: return rectified(std::min(a, b));
    case Opcode::Max: return rectified(std::max(a, b));
    default: return dotProduct(operation, in);
  }
}

}  // namespace

void evaluateInteger(const Operation& operation, const Values& in, Values& out) {
  const auto computeOn = [&](uint32_t shift, uint32_t width, bool isSigned) {
    return compute(operation, integerOf(in[0] >> shift, width, isSigned),
                   integerOf(in[1] >> shift, width, isSigned), in);
  };
  const ir::Type type = operation.types[0];
  if (type == ir::Type::U16x2 || type == ir::Type::S16x2) {
    const bool isSigned = type == ir::Type::S16x2;
    out[0] = static_cast<uint64_t>(computeOn(16, 16, isSigned)) << 16 |
             static_cast<uint16_t>(computeOn(0, 16, isSigned));
    return;
  }
  const Int128 result = computeOn(0, operation.width, operation.isSigned);
  out[0] =
      static_cast<uint64_t>(operation.has(Modifier::Sat) ? saturate(result, 32, true) : result);
}

void evaluateCarry(const Operation& operation, const Values& in, Values& out, bool& carry) {
  const uint64_t mask = ir::lowBits(operation.width);
  const bool subtracts = operation.is(Opcode::Sub) || operation.is(Opcode::Subc);
  const bool readsCarry =
      operation.is(Opcode::Addc) || operation.is(Opcode::Subc) || operation.is(Opcode::Madc);
  uint64_t a = in[0];
  // As in the hardware, subtraction adds the complement, so the flag is set where nothing is owed.
  uint64_t b = subtracts ? ~in[1] & mask : in[1];
  if (operation.sourceCount == 3) {
    a = mask & static_cast<uint64_t>(
                   productOf(operation, integerOf(in[0], operation.width, operation.isSigned),
                             integerOf(in[1], operation.width, operation.isSigned)));
    b = in[2];
  }
  const Int128 sum = Int128{a} + b + ((readsCarry ? carry : subtracts) ? 1 : 0);
  if (operation.has(Modifier::Carry)) carry = sum > mask;
  out[0] = static_cast<uint64_t>(sum);
}

uint64_t combineIntegers(const Operation& operation, bool isSigned, uint64_t old, uint64_t operand,
                         uint64_t replacement) {
  if (operation.has(Modifier::Add)) return old + operand;
  if (operation.has(Modifier::And)) return old & operand;
  if (operation.has(Modifier::Or)) return old | operand;
  if (operation.has(Modifier::Xor)) return old ^ operand;
  if (operation.has(Modifier::Exch)) return operand;
  if (operation.has(Modifier::Cas)) return old == operand ? replacement : old;
  if (operation.has(Modifier::Inc)) return old >= operand ? 0 : old + 1;
  if (operation.has(Modifier::Dec)) return old == 0 || old > operand ? operand : old - 1;
  const bool isLess =
      integerOf(old, operation.width, isSigned) < integerOf(operand, operation.width, isSigned);
  return isLess == operation.has(Modifier::Min) ? old : operand;
}

}  // namespace ptxvk::reference
