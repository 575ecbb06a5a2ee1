#include "translator/glsl/floats.h"
#include "translator/glsl/halves.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::isHalf;
using ir::Modifier;
using ir::Type;

uint64_t largest(Type type) {
  return ir::lowBits(ir::widthOf(type) - (ir::isSigned(type) ? 1 : 0));
}

/// Clamps an integer of type `from` to the range of `to`.
std::string clampToRange(std::string value, Type from, Type to) {
  const Scalar type = naturalScalar(from);
  if (ir::isSigned(from) && (!ir::isSigned(to) || ir::widthOf(to) < ir::widthOf(from))) {
    value = call("max", {value, literal(ir::isSigned(to) ? ~largest(to) : 0, type).text});
  }
  return largest(to) < largest(from) ? call("min", {value, literal(largest(to), type).text})
                                     : value;
}

void integerToInteger(Thread& thread, Type to, Type from) {
  const bool truncates = !thread.has(Modifier::Sat) && ir::widthOf(to) <= ir::widthOf(from);
  Value value = truncates ? Value{thread.bits(1), bitsScalar(from)}
                          : Value{thread.value(1), naturalScalar(from)};
  if (thread.has(Modifier::Sat)) value.text = clampToRange(value.text, from, to);
  if (isWide(value.type) != isWide(bitsScalar(to))) {
    const Scalar resized = value.type == Scalar::S32 ? Scalar::S64 : bitsScalar(to);
    value = {call(nameOf(resized), {value.text}), resized};
  }
  thread.write(thread.operand(0), value);
}

/// The bits of a float operand, flushed, as the software routines take them.
std::string softSource(Thread& thread, Type from) {
  const std::string bits =
      isHalf(from)
          ? thread.bits(1)
          : reinterpret({readFloat(thread, 1), thread.scalarFor(from)}, bitsScalar(from)).text;
  return call("ptxUnpack", {formatOf(from), from == Type::F64 ? bits : call("uint64_t", {bits})});
}

/// Rounds a `PtxReal` to a value of `to`; a half stays bits.
std::string softResult(const Thread& thread, const std::string& real, Type to,
                       const std::string& rounding) {
  const std::string bits = call("ptxPack", {formatOf(to), real, rounding});
  return reinterpret({to == Type::F64 ? bits : call("uint", {bits}), bitsScalar(to)},
                     thread.scalarFor(to))
      .text;
}

void writeConverted(Thread& thread, std::string value) {
  const Type to = thread.instruction.type();
  if (!isHalf(to)) return writeFloat(thread, std::move(value));
  thread.result(thread.has(Modifier::Sat) ? call("ptxSaturateHalf", {formatOf(to), value}) : value);
}

/// The source as `float` or `double`, rounded to a whole number if a modifier says so.
std::string realSource(Thread& thread, Type from) {
  const Type held = from == Type::F64 ? from : Type::F32;
  std::string value = isHalf(from)
                          ? softResult(thread, softSource(thread, from), held, "ptxNearest")
                          : readFloat(thread, 1);
  constexpr std::pair<Modifier, std::string_view> kRoundings[] = {{Modifier::Rni, "roundEven"},
                                                                  {Modifier::Rzi, "trunc"},
                                                                  {Modifier::Rmi, "floor"},
                                                                  {Modifier::Rpi, "ceil"}};
  for (const auto& [modifier, function] : kRoundings) {
    if (!thread.has(modifier)) continue;
    if (held == Type::F64) return call("ptxRoundToWholeF64", {value, roundingOf(thread)});
    const bool mayRoundAway = modifier == Modifier::Rmi || modifier == Modifier::Rpi;
    if (mayRoundAway && honoursSubnormals(thread, held)) value = call("ptxLiftSubnormal", {value});
    return call(function, {value});
  }
  return value;
}

void floatToInteger(Thread& thread, Type to, Type from) {
  const Type whole = ir::integerType(ir::kindOf(to), std::max(32U, ir::widthOf(to)));
  const std::string stem =
      fmt::format("ptxTo{}{}From", ir::isSigned(to) ? 'S' : 'U', ir::widthOf(whole));
  // Hardware turns NaN into 0, except where 64 bits are involved.
  const bool isNanMarked = from == Type::F64 || ir::widthOf(to) == 64;
  const uint64_t mark = uint64_t{1} << (ir::widthOf(to) - 1);
  const uint64_t forNan = !isNanMarked ? 0 : ir::isSigned(to) ? 0 - mark : mark;
  const std::string value =
      call(helperFor(stem, from),
           {realSource(thread, from), literal(forNan, naturalScalar(whole)).text});
  thread.result(clampToRange(value, whole, to));
}

void integerToFloat(Thread& thread, Type to, Type from) {
  const bool isLossless = ir::widthOf(from) <= (to == Type::F64 ? 32U : 16U);
  // Drivers may narrow 64 bits in two steps, and so round twice.
  const bool isNativeRight =
      roundsToNearest(thread) && (ir::widthOf(from) < 64 || thread.shader.math == MathMode::Fast);
  if (!isHalf(to) && !thread.shader.emulates(to) && (isLossless || isNativeRight)) {
    return writeConverted(thread, call(nameOf(naturalScalar(to)), {thread.value(1)}));
  }
  const std::string real = ir::isSigned(from)
                               ? call("ptxFromSigned", {call("int64_t", {thread.value(1)})})
                               : call("ptxFromUnsigned", {call("uint64_t", {thread.value(1)})});
  writeConverted(thread, softResult(thread, real, to, roundingOf(thread)));
}

void floatToFloat(Thread& thread, Type to, Type from) {
  if (thread.instruction.modifiers.hasAny(
          {Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi})) {
    if (to != from) thread.refuse("cannot both round to a whole number and change the format");
    const std::string whole = realSource(thread, from);
    if (!isHalf(to)) return writeConverted(thread, whole);
    return writeConverted(thread,
                          softResult(thread, call("ptxUnpackF32", {whole}), to, "ptxNearest"));
  }
  if (to == from) return writeConverted(thread, readFloat(thread, 1));
  if (from == Type::F16 && to == Type::F32 && computesHalves(thread)) {
    return writeConverted(thread, call("float", {thread.read(thread.operand(1), Scalar::F16)}));
  }
  if (from == Type::F32 && to == Type::F16 && roundsToNearest(thread) && computesHalves(thread)) {
    // NVIDIA's driver drops a conversion to half and back, unless it loses sight of the bits.
    return writeConverted(
        thread, reinterpret({call("float16_t", {thread.value(1)}), Scalar::F16}, Scalar::U32).text +
                    " ^ ptxZero");
  }
  const Shader& shader = thread.shader;
  const bool isNativeExact = shader.keepsSubnormals(Type::F32) &&
                             shader.keepsSubnormals(Type::F64) && shader.target.f32.keepsSpecials &&
                             shader.target.f64.keepsSpecials;
  if (isHalf(to) || isHalf(from) || !roundsToNearest(thread) ||
      (shader.mathFor(Type::F64) == MathMode::Exact && !isNativeExact))
    return writeConverted(thread,
                          softResult(thread, softSource(thread, from), to, roundingOf(thread)));
  const std::string_view function = !mustKeepSubnormals(thread, Type::F32)
                                        ? nameOf(naturalScalar(to))
                                    : to == Type::F64 ? "ptxWidenWithSubnormals"
                                                      : "ptxNarrowWithSubnormals";
  writeConverted(thread, call(function, {readFloat(thread, 1)}));
}

/// One lane of a conversion to or from a format for machine learning.
std::string convertLane(Thread& thread, Type to, const std::string& real) {
  const std::string format = formatOf(to);
  const bool saturates = thread.has(Modifier::SatFinite);
  std::string bits = to == Type::E4M3
                         ? call("ptxPackE4M3", {real})
                         : call("uint", {call("ptxPack", {format, real, roundingOf(thread)})});
  if (thread.has(Modifier::Rna)) bits = call("ptxRoundAwayToTf32", {thread.bits(1)});
  if (saturates && to != Type::E4M3) bits = call("ptxSaturateFinite", {format, bits});
  return thread.has(Modifier::Relu) ? call("ptxRelu", {format, bits}) : bits;
}

void convertLanes(Thread& thread, Type to, Type from) {
  std::vector<std::string> lanes;
  for (size_t lane = 0; lane < laneCount(to); ++lane) {
    // Of two operands, the first goes to the upper lane.
    const std::string bits =
        ir::isPair(from) ? laneBits(thread.bits(1), from, lane) : thread.bits(laneCount(to) - lane);
    const std::string real = from == Type::E4M3x2 ? call("ptxUnpackE4M3", {bits})
                                                  : call("ptxUnpackHalf", {formatOf(from), bits});
    lanes.push_back(convertLane(thread, ir::laneOf(to), real));
  }
  thread.resultBits(to == Type::TF32 ? lanes[0] + " << 13" : joinLanes(lanes, ir::widthOf(to) / 2),
                    Thread::Excess::Clear);
}

void packIntegers(Thread& thread, Type to) {
  const uint32_t width = ir::widthOf(to);
  const bool isSigned = ir::nameOf(to)[0] == 's';
  const auto most = static_cast<int64_t>(ir::lowBits(width - (isSigned ? 1 : 0)));
  const auto field = [&](size_t index) {
    return fmt::format("uint(clamp({}, {}, {})) & {}", thread.value(index),
                       isSigned ? -most - 1 : 0, most, uintLiteral(ir::lowBits(width)));
  };
  const std::string pair = joinLanes({field(2), field(1)}, width);
  thread.resultBits(width == 16 ? pair
                                : fmt::format("{} | {} << {}", pair, thread.bits(3), 2 * width));
}

}  // namespace

void emitConvert(Thread& thread) {
  const Type to = thread.instruction.types[0];
  const Type from = thread.instruction.types[1];
  if (thread.instruction.is(ir::Opcode::CvtPack)) return packIntegers(thread, to);
  if (ir::isPair(to) || to == Type::TF32 || thread.has(Modifier::Relu) ||
      thread.has(Modifier::SatFinite))
    return convertLanes(thread, to, from);
  if (ir::isFloat(to))
    return ir::isFloat(from) ? floatToFloat(thread, to, from) : integerToFloat(thread, to, from);
  ir::isFloat(from) ? floatToInteger(thread, to, from) : integerToInteger(thread, to, from);
}

}  // namespace ptxvk::glsl
