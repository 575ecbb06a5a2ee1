#include "tools/compare/reference/formats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Type;

struct Format {
  int exponentBits;
  int fractionBits;
  /// Unused bits below the fraction.
  int padding = 0;
  /// Otherwise the highest exponent holds numbers too, and one NaN.
  bool hasInfinity = true;

  [[nodiscard]] int leastExponent() const { return 2 - (1 << (exponentBits - 1)); }
  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  [[nodiscard]] uint64_t nan() const { return sign() - 1; }
  /// The first magnitude that is not finite.
  [[nodiscard]] uint64_t overflow() const {
    return hasInfinity ? sign() - (uint64_t{1} << fractionBits) : nan();
  }
};

Format formatOf(Type type) {
  switch (type) {
    case Type::F16: return {5, 10};
    case Type::BF16: return {8, 7};
    case Type::TF32: return {8, 10, 13};
    case Type::E4M3: return {4, 3, 0, false};
    case Type::E5M2: return {5, 2};
    case Type::F64: return {11, 52};
    default: return {8, 23};
  }
}

uint64_t encodeMagnitude(double value, const Format& format, Rounding rounding) {
  if (std::isinf(value)) return format.overflow();
  if (value == 0) return 0;
  const int exponent = std::max(std::ilogb(value), format.leastExponent());
  const double steps = roundToWhole(std::ldexp(value, format.fractionBits - exponent), rounding);
  // The leading one of a normal number adds the 1 that the exponent's field lacks.
  const uint64_t magnitude =
      (static_cast<uint64_t>(exponent - format.leastExponent()) << format.fractionBits) +
      static_cast<uint64_t>(std::fabs(steps));
  const bool staysFinite =
      rounding == Rounding::TowardZero || rounding == (value < 0 ? Rounding::Up : Rounding::Down);
  return std::min(magnitude, format.overflow() - (staysFinite ? 1 : 0));
}

}  // namespace

Rounding roundingOf(const ir::ModifierSet& modifiers) {
  if (modifiers.has(Modifier::Rz) || modifiers.has(Modifier::Rzi)) return Rounding::TowardZero;
  if (modifiers.has(Modifier::Rm) || modifiers.has(Modifier::Rmi)) return Rounding::Down;
  if (modifiers.has(Modifier::Rp) || modifiers.has(Modifier::Rpi)) return Rounding::Up;
  return modifiers.has(Modifier::Rna) ? Rounding::NearestAway : Rounding::NearestEven;
}

double decode(uint64_t bits, Type type) {
  if (type == Type::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == Type::F64) return std::bit_cast<double>(bits);
  const Format format = formatOf(type);
  bits >>= format.padding;
  const uint64_t magnitude = bits & (format.sign() - 1);
  double value = std::numeric_limits<double>::quiet_NaN();
  if (magnitude < format.overflow()) {
    const uint64_t binade = std::max<uint64_t>(magnitude >> format.fractionBits, 1) - 1;
    value = std::ldexp(static_cast<double>(magnitude - (binade << format.fractionBits)),
                       static_cast<int>(binade) + format.leastExponent() - format.fractionBits);
  } else if (magnitude == format.overflow() && format.hasInfinity) {
    value = std::numeric_limits<double>::infinity();
  }
  return (bits & format.sign()) != 0 ? -value : value;
}

uint64_t encode(double value, Type type, Rounding rounding) {
  if (type == Type::F64) return std::bit_cast<uint64_t>(value);
  const Format format = formatOf(type);
  if (std::isnan(value)) return format.nan() << format.padding;
  if (type == Type::F32) {
    const auto narrow = [](double wide) { return static_cast<float>(wide); };
    return std::bit_cast<uint32_t>(computeRounding(rounding, narrow, value));
  }
  return ((std::signbit(value) ? format.sign() : 0) | encodeMagnitude(value, format, rounding))
         << format.padding;
}

double largestFinite(Type type) {
  const Format format = formatOf(type);
  return decode((format.overflow() - 1) << format.padding, type);
}

uint64_t flush(uint64_t bits, Type type) {
  const Format format = formatOf(type);
  return (bits & format.overflow()) == 0 ? bits & format.sign() : bits;
}

double roundToWhole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestAway: return std::round(value);
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

double fusedToOdd(double a, double b, double c) {
  const auto fused = [](double x, double y, double z) { return std::fma(x, y, z); };
  const double below = computeRounding(Rounding::Down, fused, a, b, c);
  const double above = computeRounding(Rounding::Up, fused, a, b, c);
  return (std::bit_cast<uint64_t>(below) & 1) != 0 ? below : above;
}

}  // namespace ptxvk::reference
