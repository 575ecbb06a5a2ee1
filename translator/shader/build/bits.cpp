#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

/// PTX clamps the amount to the width; GLSL leaves a larger one undefined.
Value shift(const Operands& in) {
  const Op op = in.is(Opcode::Shl) ? Op::Shl : Op::Shr;
  const Value value = in.value(1);
  const Value amount = in.bits(2);
  const uint32_t last = value.type().width() - 1;
  if (ir::isSigned(in.type())) return binary(op, value, minimum(amount, last));
  return select(binary(Op::Le, amount, last), binary(op, value, amount & last), 0);
}

bool isFieldInWord(const Operands& in, size_t position) {
  const ir::Operand& start = in.operand(position);
  const ir::Operand& length = in.operand(position + 1);
  return in.width() == 32 && start.isImmediate() && length.isImmediate() && length.value > 0 &&
         start.value + length.value <= 32;
}

Value extract(const Operands& in) {
  const Value value = in.value(1);
  if (isFieldInWord(in, 2)) return bitfieldExtract(value, in.operand(2).value, in.operand(3).value);
  constexpr std::string_view kNames[2][2] = {{"ptxExtractU32", "ptxExtractU64"},
                                             {"ptxExtractS32", "ptxExtractS64"}};
  const Type type = value.type();
  return in.out.intrinsic(kNames[type.isSigned()][type.isWide()], type,
                          {value, in.bits(2), in.bits(3)});
}

Value insert(const Operands& in) {
  if (isFieldInWord(in, 3))
    return bitfieldInsert(in.bits(2), in.bits(1), in.operand(3).value, in.operand(4).value);
  return in.out.intrinsic(in.width() == 64 ? "ptxInsert64" : "ptxInsert32", bitsTypeOf(in.type()),
                          {in.bits(1), in.bits(2), in.bits(3), in.bits(4)});
}

Value highestBit(const Operands& in) {
  const Value a = in.value(1);
  if (in.width() == 32) return in.out.intrinsic("findMSB", kS32, {a});
  return in.out.intrinsic("ptxFindMsb64", kS32, {a.type().isSigned() ? (a ^ a >> 63).as(kU64) : a});
}

Value find(const Operands& in) {
  if (in.has(Modifier::ShiftAmount) && in.type() == ir::Type::U32)
    return in.out.intrinsic("ptxShiftAmount", kS32, {in.value(1)});
  const Value bit = highestBit(in);
  if (!in.has(Modifier::ShiftAmount)) return bit;
  return select(binary(Op::Lt, bit, 0), bit, in.out.integer(in.width() - 1) - bit);
}

Value permute(const Operands& in) {
  // The four selectors of each mode, for each value of the control's low two bits.
  constexpr std::pair<Modifier, uint64_t> kModes[] = {
      {Modifier::F4e, 0x6543'5432'4321'3210}, {Modifier::B4e, 0x0123'7012'6701'5670},
      {Modifier::Rc8, 0x3333'2222'1111'0000}, {Modifier::Ecl, 0x3333'3222'3211'3210},
      {Modifier::Ecr, 0x3210'2210'1110'0000}, {Modifier::Rc16, 0x3232'1010'3232'1010}};
  Value control = in.bits(3);
  for (const auto& [mode, selectors] : kModes) {
    if (in.has(mode)) control = (in.out.constant(kU64, selectors) >> (control & 3) * 16).to(kU32);
  }
  return in.out.intrinsic("ptxPermute", kU32, {in.bits(1), in.bits(2), control});
}

void buildLookUp(const Operands& in) {
  if (!in.operand(4).isImmediate()) in.refuse("needs a constant table");
  Value bits = in.out.word(0);
  for (uint32_t row = 0; row < 8; ++row) {
    if ((in.operand(4).value >> row & 1) == 0) continue;
    Value term = in.out.word(UINT32_MAX);
    for (size_t i = 1; i <= 3; ++i) term = term & negatedIf((row >> (3 - i) & 1) == 0, in.bits(i));
    bits = bits | term;
  }
  const std::span<const ir::Operand> results = in.operand(0).members();
  if (results.size() > 1)
    in.write(results[1],
             binary(in.has(Modifier::And) ? Op::And : Op::Or, notEqual(bits, 0), in.value(5)));
  in.write(results[0], bits);
}

/// An operand that counts bits, under `.clamp` or `.wrap`.
Value bitCount(const Operands& in, size_t index) {
  return in.has(Modifier::Clamp) ? minimum(in.bits(index), 32) : in.bits(index) & 31;
}

Value computeBits(const Operands& in) {
  Builder& out = in.out;
  const bool isWord = in.width() == 32;
  const Type type = bitsTypeOf(in.type());
  switch (in.instruction.opcode()) {
    case Opcode::Not: return ~in.bits(1);
    case Opcode::Cnot: return equal(in.bits(1), 0).to(type);
    case Opcode::Shl:
    case Opcode::Shr: return shift(in);
    case Opcode::Shf:
      return out.intrinsic(in.has(Modifier::Left) ? "ptxFunnelLeft" : "ptxFunnelRight", kU32,
                           {in.bits(1), in.bits(2), bitCount(in, 3)});
    case Opcode::Popc:
      return out.intrinsic(isWord ? "bitCount" : "ptxBitCount64", kS32, {in.bits(1)});
    case Opcode::Clz: return out.integer(in.width() - 1) - highestBit(in);
    case Opcode::Brev:
      return out.intrinsic(isWord ? "bitfieldReverse" : "ptxReverse64", type, {in.bits(1)});
    case Opcode::Bfind: return find(in);
    case Opcode::Bfe: return extract(in);
    case Opcode::Bfi: return insert(in);
    case Opcode::Prmt: return permute(in);
    case Opcode::Fns:
      return out.intrinsic("ptxFindNthSet", kU32,
                           {in.bits(1), in.bits(2), in.read(in.operand(3), kS32)});
    case Opcode::Bmsk:
      return out.intrinsic("ptxInsert32", kU32,
                           {out.word(UINT32_MAX), out.word(0), bitCount(in, 1), bitCount(in, 2)});
    default: return bitfieldExtract(in.value(1), 0, bitCount(in, 2).as(kS32));
  }
}

}  // namespace

void buildBits(const Operands& in) {
  const auto logic = [&](Op op) {
    in.result(binary(op, in.bits(1), in.bits(2)), Operands::Excess::Clear);
  };
  switch (in.instruction.opcode()) {
    case Opcode::And: return logic(Op::And);
    case Opcode::Or: return logic(Op::Or);
    case Opcode::Xor: return logic(Op::Xor);
    case Opcode::Lop3: return buildLookUp(in);
    default: return in.result(computeBits(in));
  }
}

}  // namespace ptxvk::shader
