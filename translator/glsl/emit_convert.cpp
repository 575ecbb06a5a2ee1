#include "translator/glsl/floats.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Type;

bool isHalf(Type type) { return type == Type::F16 || type == Type::BF16; }

std::string formatOf(Type type) {
  return type == Type::F16 ? "ptxF16" : type == Type::BF16 ? "ptxBF16" : helperFor("ptx", type);
}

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
          : reinterpret({readFloat(thread, 1), naturalScalar(from)}, bitsScalar(from)).text;
  return call("ptxUnpack", {formatOf(from), from == Type::F64 ? bits : call("uint64_t", {bits})});
}

/// Rounds a `PtxReal` to a value of `to`; a half stays bits.
std::string softResult(const std::string& real, Type to, const std::string& rounding) {
  const std::string bits = call("ptxPack", {formatOf(to), real, rounding});
  return reinterpret({to == Type::F64 ? bits : call("uint", {bits}), bitsScalar(to)},
                     naturalScalar(to))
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
  std::string value = isHalf(from) ? softResult(softSource(thread, from), held, "ptxNearest")
                                   : readFloat(thread, 1);
  constexpr std::pair<Modifier, std::string_view> kRoundings[] = {{Modifier::Rni, "roundEven"},
                                                                  {Modifier::Rzi, "trunc"},
                                                                  {Modifier::Rmi, "floor"},
                                                                  {Modifier::Rpi, "ceil"}};
  for (const auto& [modifier, function] : kRoundings) {
    if (!thread.has(modifier)) continue;
    if (held == Type::F64) return call("ptxRoundToWholeF64", {value, roundingOf(thread)});
    if (mustKeepSubnormals(thread, held)) value = call("ptxLiftSubnormal", {value});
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
  if (!isHalf(to) && (isLossless || isNativeRight)) {
    return writeConverted(thread, call(nameOf(naturalScalar(to)), {thread.value(1)}));
  }
  const std::string real = ir::isSigned(from)
                               ? call("ptxFromSigned", {call("int64_t", {thread.value(1)})})
                               : call("ptxFromUnsigned", {call("uint64_t", {thread.value(1)})});
  writeConverted(thread, softResult(real, to, roundingOf(thread)));
}

void floatToFloat(Thread& thread, Type to, Type from) {
  if (thread.instruction.modifiers.hasAny(
          {Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi})) {
    if (to != from) thread.refuse("cannot both round to a whole number and change the format");
    const std::string whole = realSource(thread, from);
    if (!isHalf(to)) return writeConverted(thread, whole);
    return writeConverted(thread, softResult(call("ptxUnpackF32", {whole}), to, "ptxNearest"));
  }
  if (to == from) return writeConverted(thread, readFloat(thread, 1));
  const bool isNativeRight = !isHalf(to) && !isHalf(from) && roundsToNearest(thread) &&
                             thread.shader.math != MathMode::Exact;
  writeConverted(thread, isNativeRight
                             ? call(nameOf(naturalScalar(to)), {thread.value(1)})
                             : softResult(softSource(thread, from), to, roundingOf(thread)));
}

}  // namespace

void emitConvert(Thread& thread) {
  const auto [to, from] = thread.instruction.types;
  if (ir::isFloat(to))
    return ir::isFloat(from) ? floatToFloat(thread, to, from) : integerToFloat(thread, to, from);
  ir::isFloat(from) ? floatToInteger(thread, to, from) : integerToInteger(thread, to, from);
}

}  // namespace ptxvk::glsl
