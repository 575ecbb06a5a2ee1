#include <algorithm>
#include <cmath>

#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/operation.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Type;

constexpr ir::ModifierSet kToWhole{Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi};

bool isInteger(Type type) {
  return ir::isSigned(type) || ir::kindOf(type) == ir::TypeKind::Unsigned;
}

uint64_t pack(const Operation& operation, const Values& in) {
  constexpr ir::TypeSet kSigned{Type::S16, Type::S8, Type::S4, Type::S2};
  const uint32_t width = operation.width;
  const auto narrowed = [&](uint64_t bits) {
    const Int128 value =
        saturate(integerOf(bits, 32, true), width, kSigned.has(operation.types[0]));
    return static_cast<uint64_t>(value) & ir::lowBits(width);
  };
  const uint64_t rest = operation.sourceCount == 3 ? in[2] : 0;
  return (rest << width | narrowed(in[0])) << width | narrowed(in[1]);
}

/// Rounded as asked if it is to be an f64, and otherwise fit to be rounded again.
double realOf(Int128 value, Type to, Rounding rounding) {
  if (value == 0) return 0;
  const auto high = static_cast<double>(static_cast<int64_t>(value >> 32));
  const auto low = static_cast<double>(static_cast<uint32_t>(value));
  if (to != Type::F64) return fusedToOdd(high, 0x1p32, low);
  return computeRounding(
      rounding, [](double a, double b) { return a * 0x1p32 + b; }, high, low);
}

uint64_t toInteger(const Operation& operation, double value, Type from) {
  const uint32_t width = operation.width;
  if (std::isnan(value)) return from == Type::F64 || width == 64 ? uint64_t{1} << (width - 1) : 0;
  const auto whole = static_cast<Int128>(std::clamp(value, -0x1p65, 0x1p65));
  return static_cast<uint64_t>(saturate(whole, width, operation.isSigned));
}

uint64_t toFloat(const Operation& operation, double value, Type to) {
  if (operation.has(Modifier::Sat)) value = clampToUnit(value);
  if (operation.has(Modifier::Relu) && value <= 0) value = 0;
  if (operation.has(Modifier::SatFinite) && std::fabs(value) > largestFinite(to))
    value = std::copysign(largestFinite(to), value);
  const uint64_t bits = encode(value, to, roundingOf(operation.modifiers));
  return to == Type::F32 && operation.has(Modifier::Ftz) ? flush(bits, to) : bits;
}

uint64_t convert(const Operation& operation, uint64_t bits, Type to, Type from) {
  const Rounding rounding = roundingOf(operation.modifiers);
  if (isInteger(from)) {
    const Int128 value = integerOf(bits, ir::widthOf(from), ir::isSigned(from));
    if (!isInteger(to)) return toFloat(operation, realOf(value, to, rounding), to);
    return static_cast<uint64_t>(operation.has(Modifier::Sat)
                                     ? saturate(value, operation.width, operation.isSigned)
                                     : value);
  }
  if (from == Type::F32 && operation.has(Modifier::Ftz)) bits = flush(bits, from);
  double value = decode(bits, from);
  if (operation.modifiers.hasAny(kToWhole)) value = roundToWhole(value, rounding);
  return isInteger(to) ? toInteger(operation, value, from) : toFloat(operation, value, to);
}

}  // namespace

void evaluateConvert(const Operation& operation, const Values& in, Values& out) {
  const Type to = ir::laneOf(operation.types[0]);
  const Type from = ir::laneOf(operation.types[1]);
  if (operation.is(ir::Opcode::CvtPack)) {
    out[0] = pack(operation, in);
  } else if (to == operation.types[0]) {
    out[0] = convert(operation, in[0], to, from);
  } else {
    const bool hasTwo = operation.sourceCount == 2;
    const uint64_t high = hasTwo ? in[0] : fieldOf(in[0], 1, ir::widthOf(from));
    const uint64_t low = hasTwo ? in[1] : fieldOf(in[0], 0, ir::widthOf(from));
    out[0] =
        convert(operation, high, to, from) << ir::widthOf(to) | convert(operation, low, to, from);
  }
}

}  // namespace ptxvk::reference
