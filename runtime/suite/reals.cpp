#include "runtime/suite/reals.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace ptxvk::runtime::suite {
namespace {

struct RealFormat {
  int fractionBits;
  int smallestExponent;

  [[nodiscard]] int exponentOf(double value) const {
    return value == 0 ? smallestExponent : std::max(std::ilogb(value), smallestExponent);
  }
};

RealFormat realFormatOf(ir::Type type) {
  if (type == ir::Type::F16) return {10, -14};
  if (type == ir::Type::BF16) return {7, -126};
  return type == ir::Type::F32 ? RealFormat{23, -126} : RealFormat{52, -1022};
}

double halfValue(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace

double realValue(uint64_t bits, ir::Type type) {
  if (type == ir::Type::F64) return std::bit_cast<double>(bits);
  if (type == ir::Type::F16) return halfValue(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(type == ir::Type::BF16 ? bits << 16 : bits));
}

uint64_t roundedBits(double value, ir::Type type) {
  if (type == ir::Type::F64) return std::bit_cast<uint64_t>(value);
  const RealFormat format = realFormatOf(type);
  const uint64_t signBit = uint64_t{1} << (ir::widthOf(type) - 1);
  const uint64_t sign = std::signbit(value) ? signBit : 0;
  const uint64_t one = uint64_t{1} << format.fractionBits;
  const uint64_t infinity = signBit - one;
  if (!std::isfinite(value)) return sign | infinity | (std::isnan(value) ? one / 2 : 0);
  const auto units =
      static_cast<uint64_t>(std::nearbyint(std::abs(value) / spacingAt(value, type)));
  const auto binade = static_cast<uint64_t>(format.exponentOf(value) - format.smallestExponent);
  return sign | std::min(binade * one + units, infinity);
}

double spacingAt(double value, ir::Type type) {
  const RealFormat format = realFormatOf(type);
  return std::ldexp(1.0, format.exponentOf(value) - format.fractionBits);
}

Bytes asDoubles(std::span<const uint8_t> elements, ir::Type type) {
  const size_t size = ir::sizeOf(type);
  Bytes doubles(elements.size() / size * sizeof(double));
  for (size_t i = 0; i < elements.size() / size; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, &elements[i * size], size);
    const double value = realValue(bits, type);
    std::memcpy(&doubles[i * sizeof(value)], &value, sizeof(value));
  }
  return doubles;
}

}  // namespace ptxvk::runtime::suite
