#include "translator/shader/ir/floats.h"

#include <algorithm>

#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

constexpr std::pair<Opcode, Op> kOperations[] = {
    {Opcode::Add, Op::Add},  {Opcode::Sub, Op::Sub},        {Opcode::Mul, Op::Mul},
    {Opcode::Div, Op::Div},  {Opcode::Fma, Op::Fma},        {Opcode::Abs, Op::Abs},
    {Opcode::Neg, Op::Neg},  {Opcode::Rcp, Op::Reciprocal}, {Opcode::Sqrt, Op::Sqrt},
    {Opcode::Sin, Op::Sin},  {Opcode::Rsqrt, Op::Rsqrt},    {Opcode::Cos, Op::Cos},
    {Opcode::Lg2, Op::Log2}, {Opcode::Ex2, Op::Exp2}};

Value extreme(const Operands& in, Value a, Value b) {
  Builder& out = in.out;
  const auto choose = [&](Value x, Value y) {
    return out.add(in.is(Opcode::Min) ? Op::Min : Op::Max, a.type(), {x, y},
                   floatFlagsOf(in, in.type()));
  };
  if (in.has(Modifier::XorSign) != in.has(Modifier::Abs) && in.count() == 3)
    in.refuse("needs both .xorsign and .abs");
  Value result = choose(a, b);
  if (in.has(Modifier::XorSign)) {
    const Value magnitude = choose(callFor("ptxAbs", {a}), callFor("ptxAbs", {b}));
    result = out.intrinsic("ptxWithProductSign", kF32, {magnitude, a, b});
  }
  return in.has(Modifier::KeepNan) ? out.intrinsic("ptxKeepNan", kF32, {result, a, b}) : result;
}

Value extremeOfAll(const Operands& in, Values operands) {
  if (operands.size() == 2) return extreme(in, operands[0], operands[1]);
  if (in.has(Modifier::Abs)) {
    for (Value& operand : operands) operand = callFor("ptxAbs", {operand});
  }
  return extreme(in, extreme(in, operands[0], operands[1]), operands[2]);
}

Value computeFloat(const Operands& in) {
  Values operands;
  for (size_t i = 1; i < in.count(); ++i) operands.push_back(in.value(i));
  if (in.is(Opcode::Min) || in.is(Opcode::Max)) return extremeOfAll(in, operands);
  if (in.is(Opcode::Copysign)) return callFor("ptxCopySign", operands);
  if (in.is(Opcode::Tanh)) return in.out.intrinsic("ptxTanh", kF32, operands);

  const Op op =
      std::ranges::find(kOperations, in.instruction.opcode(), &std::pair<Opcode, Op>::first)
          ->second;
  Flags flags = floatFlagsOf(in, in.type());
  if (in.has(Modifier::Approx)) flags.insert(Flag::Approximate);
  if (in.kernel.scalings.contains(&in.instruction)) {
    flags.insert(Flag::Scaling);
  } else if (op <= Op::Mul && !in.has(Modifier::Rn) && !flags.hasAny(kDirectedRounding)) {
    flags.insert(Flag::MayFuse);
  }
  return in.out.add(op, operands[0].type(), operands, flags);
}

}  // namespace

Flags floatFlagsOf(const Operands& in, ir::Type type) {
  const ir::ModifierSet& modifiers = in.instruction.modifiers;
  Flags flags;
  if (modifiers.hasAny({Modifier::Rz, Modifier::Rzi})) flags.insert(Flag::TowardZero);
  if (modifiers.hasAny({Modifier::Rm, Modifier::Rmi})) flags.insert(Flag::Down);
  if (modifiers.hasAny({Modifier::Rp, Modifier::Rpi})) flags.insert(Flag::Up);
  // `.ftz` is about f32 alone, except in the approximate f64 instructions.
  if (in.has(Modifier::Ftz) &&
      (type == ir::Type::F32 || (type == ir::Type::F64 && in.has(Modifier::Approx))))
    flags.insert(Flag::Flush);
  return flags;
}

Value flushed(const Operands& in, Value real) {
  if (real.type() != kF32 || !in.has(Modifier::Ftz)) return real;
  return in.out.add(Op::Convert, kF32, {real}, {Flag::Flush});
}

void buildFloat(const Operands& in) {
  const Value result = computeFloat(in);
  in.result(in.has(Modifier::Sat) ? callFor("ptxSaturate", {result}) : result);
}

}  // namespace ptxvk::shader
