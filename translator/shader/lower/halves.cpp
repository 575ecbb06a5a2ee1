#include "translator/shader/lower/halves.h"

#include "translator/shader/ir/floats.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

bool computesHalves(const Target& target, MathMode math) {
  // A CPU computes halves as floats, in which none is subnormal.
  const bool isControlled = target.has(Feature::PreserveSpecials16) &&
                            target.has(Feature::RoundToEven16) &&
                            (target.has(Feature::PreserveSubnormals16) || target.runsOnHost);
  return target.has(Feature::Float16) &&
         (math == MathMode::Fast || (math == MathMode::Standard && isControlled));
}

Value computeInSoftware(Builder& out, Value value) {
  const size_t count = value.type().length;
  Values lanes;
  for (size_t lane = 0; lane < count; ++lane) {
    Values arguments{formatOf(out, ir::Type::F16)};
    for (const ValueId operand : value->operands)
      arguments.push_back(count == 1 ? out[operand].as(kU32) : laneOf(out[operand].as(kU32), lane));
    if (value->is(Op::Sub)) arguments[2] = arguments[2] ^ 0x8000;
    lanes.push_back(out.intrinsic(value->is(Op::Fma)   ? "ptxFmaHalf"
                                  : value->is(Op::Mul) ? "ptxMulHalf"
                                                       : "ptxAddHalf",
                                  kU32, arguments));
  }
  return joinLanes(lanes).as(value.type());
}

Value narrow(Builder& out, Value conversion, bool isNative) {
  Value real = conversion.operand(0);
  if (isNative && !conversion->flags.hasAny(kDirectedRounding)) {
    // NVIDIA's driver drops a conversion to half and back, unless it loses sight of the bits.
    return (out.add(Op::Convert, kF16, {real}, {Flag::Precise}).as(kU32) ^ out.input("ptxZero"))
        .as(kF16);
  }
  if (conversion->has(Flag::Flush)) real = out.add(Op::Convert, kF32, {real}, {Flag::Flush});
  return packReal(unpackReal(real, ir::Type::F32), ir::Type::F16, conversion->flags).as(kF16);
}

}  // namespace

void lowerHalves(Module& module, const Target& target, MathMode math) {
  const bool isNative = computesHalves(target, math);
  rewriteEach(module, [&](Builder& out, Value value) -> Replacement {
    if (value->is(Op::Convert) && value.type() == kF16) return narrow(out, value, isNative);
    if (value->is(Op::Convert) && value.operand(0).type() == kF16 && !isNative)
      return packReal(unpackReal(value.operand(0), ir::Type::F16), ir::Type::F32, {}).as(kF32);
    if (value.type().scalar != Scalar::F16 || value->is(Op::Bitcast)) return std::nullopt;
    if (!isNative || (value->is(Op::Fma) && math != MathMode::Fast))
      return computeInSoftware(out, value);
    if (math != MathMode::Fast) value->flags.insert(Flag::Precise);
    return std::nullopt;
  });
  if (!isNative) retype(module, [](Type type) { return type.scalar == Scalar::F16 ? kU32 : type; });
}

}  // namespace ptxvk::shader
