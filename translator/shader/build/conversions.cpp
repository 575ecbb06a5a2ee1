#include <fmt/format.h>

#include "translator/shader/build/halves.h"
#include "translator/shader/ir/floats.h"

namespace ptxvk::shader {
namespace {

using ir::isHalf;
using ir::Modifier;

uint64_t largest(ir::Type type) {
  return ir::lowBits(ir::widthOf(type) - (ir::isSigned(type) ? 1 : 0));
}

/// Clamps an integer of type `from` to the range of `to`.
Value clampToRange(Value value, ir::Type from, ir::Type to) {
  if (ir::isSigned(from) && (!ir::isSigned(to) || ir::widthOf(to) < ir::widthOf(from)))
    value = maximum(value, ir::isSigned(to) ? ~largest(to) : 0);
  return largest(to) < largest(from) ? minimum(value, largest(to)) : value;
}

Value integerToInteger(const Operands& in, ir::Type to, ir::Type from) {
  const bool truncates = !in.has(Modifier::Sat) && ir::widthOf(to) <= ir::widthOf(from);
  Value value = truncates ? in.bits(1) : in.value(1);
  if (in.has(Modifier::Sat)) value = clampToRange(value, from, to);
  if (value.type().width() == bitsTypeOf(to).width()) return value;
  return value.to(value.type() == kS32 ? kS64 : bitsTypeOf(to));
}

bool roundsToWhole(const Operands& in) {
  return in.instruction.modifiers.hasAny(
      {Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi});
}

Value halfToFloat(const Operands& in, ir::Type from) {
  if (from == ir::Type::F16) return in.bits(1).as(kF16).to(kF32);
  return (in.bits(1) << 16).as(kF32);
}

/// The source as a float or a double, rounded to a whole number if a modifier says so.
Value realSource(const Operands& in, ir::Type from) {
  const Value real = isHalf(from) ? halfToFloat(in, from) : in.value(1);
  if (!roundsToWhole(in)) return flushed(in, real);
  return in.out.add(Op::RoundToWhole, real.type(), {real}, floatFlagsOf(in, from));
}

Value floatToInteger(const Operands& in, ir::Type to, ir::Type from) {
  const ir::Type whole = ir::integerType(ir::kindOf(to), std::max(32U, ir::widthOf(to)));
  const Type type = naturalTypeOf(whole);
  // Hardware turns NaN into 0, except where 64 bits are involved.
  const bool isNanMarked = from == ir::Type::F64 || ir::widthOf(to) == 64;
  const uint64_t mark = uint64_t{1} << (ir::widthOf(to) - 1);
  const uint64_t forNan = !isNanMarked ? 0 : ir::isSigned(to) ? 0 - mark : mark;
  const Value real = realSource(in, from);
  const std::string stem = fmt::format("ptxTo{}{}From", type.isSigned() ? 'S' : 'U', type.width());
  return clampToRange(
      in.out.intrinsic(functionFor(stem, real.type()), type, {real, in.out.constant(type, forNan)}),
      whole, to);
}

Value integerToFloat(const Operands& in, ir::Type to, ir::Type from) {
  const Value whole = in.value(1);
  const Flags rounding = floatFlagsOf(in, from);
  if (!isHalf(to)) {
    const bool isLossless = ir::widthOf(from) <= (to == ir::Type::F64 ? 32U : 16U);
    return in.out.add(Op::Convert, naturalTypeOf(to), {whole}, isLossless ? Flags{} : rounding);
  }
  const Value real = ir::isSigned(from)
                         ? in.out.intrinsic("ptxFromSigned", kReal, {whole.to(kS64)})
                         : in.out.intrinsic("ptxFromUnsigned", kReal, {whole.to(kU64)});
  return packReal(real, to, rounding);
}

Value floatToFloat(const Operands& in, ir::Type to, ir::Type from) {
  if (roundsToWhole(in)) {
    if (to != from) in.refuse("cannot both round to a whole number and change the format");
    const Value whole = realSource(in, from);
    return isHalf(to) ? packReal(unpackReal(whole, ir::Type::F32), to, {}) : whole;
  }
  const Flags flags = floatFlagsOf(in, ir::Type::F32);
  if (to == from) return flushed(in, in.value(1));
  if (from == ir::Type::F16 && to == ir::Type::F32) return halfToFloat(in, from);
  if (from == ir::Type::F32 && to == ir::Type::F16)
    return in.out.add(Op::Convert, kF16, {in.value(1)}, flags).as(kU32);
  if (!isHalf(to) && !isHalf(from))
    return in.out.add(Op::Convert, naturalTypeOf(to), {in.value(1)}, flags);
  const Value bits = packReal(unpackReal(flushed(in, in.value(1)), from), to, flags);
  return flushed(in, bits.as(naturalTypeOf(to)));
}

/// One lane of a conversion to or from a format for machine learning.
Value convertLane(const Operands& in, ir::Type to, Value real) {
  Builder& out = in.out;
  Value bits = to == ir::Type::E4M3 ? out.intrinsic("ptxPackE4M3", kU32, {real})
                                    : packReal(real, to, floatFlagsOf(in, to));
  if (in.has(Modifier::Rna)) bits = out.intrinsic("ptxRoundAwayToTf32", kU32, {in.bits(1)});
  if (in.has(Modifier::SatFinite) && to != ir::Type::E4M3)
    bits = out.intrinsic("ptxSaturateFinite", kU32, {formatOf(out, to), bits});
  return in.has(Modifier::Relu) ? out.intrinsic("ptxRelu", kU32, {formatOf(out, to), bits}) : bits;
}

Value convertLanes(const Operands& in, ir::Type to, ir::Type from) {
  Values lanes;
  for (size_t lane = 0; lane < laneCount(to); ++lane) {
    // Of two operands, the first goes to the upper lane.
    const Value bits =
        ir::isPair(from) ? laneBits(in.bits(1), from, lane) : in.bits(laneCount(to) - lane);
    const Value real = from == ir::Type::E4M3x2 ? in.out.intrinsic("ptxUnpackE4M3", kReal, {bits})
                                                : unpackReal(bits, from);
    lanes.push_back(convertLane(in, ir::laneOf(to), real));
  }
  return to == ir::Type::TF32 ? lanes[0] << 13 : joinLanes(lanes, ir::widthOf(to) / 2);
}

Value packIntegers(const Operands& in, ir::Type to) {
  const uint32_t width = ir::widthOf(to);
  const bool isSigned = ir::nameOf(to)[0] == 's';
  const uint64_t most = ir::lowBits(width - (isSigned ? 1 : 0));
  const auto field = [&](size_t index) {
    return minimum(maximum(in.value(index), isSigned ? ~most : 0), most).as(kU32) &
           ir::lowBits(width);
  };
  const Value pair = joinLanes({field(2), field(1)}, width);
  return width == 16 ? pair : pair | in.bits(3) << (uint64_t{2} * width);
}

}  // namespace

void buildConvert(const Operands& in) {
  const ir::Type to = in.instruction.types[0];
  const ir::Type from = in.instruction.types[1];
  if (in.is(ir::Opcode::CvtPack)) return in.result(packIntegers(in, to));
  if (ir::isPair(to) || to == ir::Type::TF32 || in.has(Modifier::Relu) ||
      in.has(Modifier::SatFinite))
    return in.result(convertLanes(in, to, from), Operands::Excess::Clear);
  if (!ir::isFloat(to))
    return in.result(ir::isFloat(from) ? floatToInteger(in, to, from)
                                       : integerToInteger(in, to, from));

  const Value real = ir::isFloat(from) ? floatToFloat(in, to, from) : integerToFloat(in, to, from);
  if (!in.has(Modifier::Sat)) return in.result(real);
  in.result(isHalf(to) ? in.out.intrinsic("ptxSaturateHalf", kU32, {formatOf(in.out, to), real})
                       : callFor("ptxSaturate", {real}));
}

}  // namespace ptxvk::shader
