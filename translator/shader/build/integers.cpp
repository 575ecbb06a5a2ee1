#include <fmt/format.h>

#include "translator/shader/build/families.h"
#include "translator/shader/ir/floats.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

/// Calls the support function for the operands' type, whose name ends in `S32`, `U64` and so on.
Value callTyped(std::string_view stem, Value a, Value b) {
  const Type type = a.type();
  return a.builder->intrinsic(
      intern(fmt::format("{}{}{}", stem, type.isSigned() ? 'S' : 'U', type.width())), type, {a, b});
}

Value product24(const Operands& in) {
  const Value a = bitfieldExtract(in.value(1), 0, 24);
  const Value b = bitfieldExtract(in.value(2), 0, 24);
  if (in.has(Modifier::Lo)) return a * b;
  const Type wide = a.type().isSigned() ? kS64 : kU64;
  return (a.to(wide) * b.to(wide) >> 16).to(a.type());
}

Value product(const Operands& in) {
  if (in.is(Opcode::Mul24) || in.is(Opcode::Mad24)) return product24(in);
  if (in.has(Modifier::Lo)) return in.bits(1) * in.bits(2);
  const Value a = in.value(1);
  const Value b = in.value(2);
  if (in.width() == 16) return in.has(Modifier::Hi) ? a * b >> 16 : a * b;
  if (in.has(Modifier::Hi)) return callTyped("ptxMulHi", a, b);
  const Type wide = naturalTypeOf(in.operand(0).type);
  return a.to(wide) * b.to(wide);
}

Value multiplyAdd(const Operands& in) {
  const Value multiplied = product(in);
  if (in.has(Modifier::Sat)) return in.out.intrinsic("ptxAddSat", kS32, {multiplied, in.value(3)});
  return multiplied.as(bitsTypeOf(in.operand(0).type)) + in.bits(3);
}

Value addOrSubtract(const Operands& in) {
  const bool adds = in.is(Opcode::Add);
  if (in.has(Modifier::Sat))
    return in.out.intrinsic(adds ? "ptxAddSat" : "ptxSubSat", kS32, {in.value(1), in.value(2)});
  return binary(adds ? Op::Add : Op::Sub, in.bits(1), in.bits(2));
}

Value divide(const Operands& in) {
  const bool divides = in.is(Opcode::Div);
  if (ir::isSigned(in.type()))
    return callTyped(divides ? "ptxDiv" : "ptxRem", in.value(1), in.value(2));
  return binary(divides ? Op::Div : Op::Rem, in.value(1), in.value(2));
}

Value dotProduct(const Operands& in) {
  const uint64_t firstWidth = in.is(Opcode::Dp4a) ? 8 : 16;
  const uint64_t secondStart = in.has(Modifier::Hi) ? 16 : 0;
  Value sum = in.bits(3);
  for (uint64_t i = 0; i < 32 / firstWidth; ++i) {
    const Value a = bitfieldExtract(in.value(1), i * firstWidth, firstWidth).as(kU32);
    sum = sum + a * bitfieldExtract(in.value(2), secondStart + 8 * i, 8).as(kU32);
  }
  return sum;
}

Value addOrExtreme(const Operands& in, Value a, Value b) {
  const Value result = binary(in.is(Opcode::Add)   ? Op::Add
                              : in.is(Opcode::Min) ? Op::Min
                                                   : Op::Max,
                              a, b);
  return in.has(Modifier::Relu) ? maximum(result, 0) : result;
}

Value pairwise(const Operands& in) {
  const Type type = naturalTypeOf(ir::laneOf(in.type()));
  Values lanes;
  for (const uint64_t bit : {0, 16}) {
    const auto lane = [&](size_t i) {
      return bitfieldExtract(in.read(in.operand(i), type), bit, 16);
    };
    lanes.push_back(addOrExtreme(in, lane(1), lane(2)).as(kU32) & 0xffff);
  }
  return joinLanes(lanes);
}

Value sumOfAbsoluteDifference(const Operands& in) {
  const Value a = in.value(1);
  const Value b = in.value(2);
  return in.bits(3) + (maximum(a, b) - minimum(a, b)).as(bitsTypeOf(in.type()));
}

Value computeInteger(const Operands& in) {
  if (ir::isPair(in.type())) return pairwise(in);
  switch (in.instruction.opcode()) {
    case Opcode::Add:
    case Opcode::Sub: return addOrSubtract(in);
    case Opcode::Mul:
    case Opcode::Mul24: return product(in);
    case Opcode::Mad:
    case Opcode::Mad24: return multiplyAdd(in);
    case Opcode::Div:
    case Opcode::Rem: return divide(in);
    case Opcode::Dp4a:
    case Opcode::Dp2a: return dotProduct(in);
    case Opcode::Abs: return in.out.add(Op::Abs, naturalTypeOf(in.type()), {in.value(1)});
    case Opcode::Neg: return -in.bits(1);
    case Opcode::Sad: return sumOfAbsoluteDifference(in);
    default: return addOrExtreme(in, in.value(1), in.value(2));
  }
}

}  // namespace

void buildInteger(const Operands& in) { in.result(computeInteger(in)); }

}  // namespace ptxvk::shader
