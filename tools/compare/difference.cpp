#include "tools/compare/difference.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace ptxvk::compare {
namespace {

using ir::Type;

double halfValue(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double realValue(uint64_t bits, Type type) {
  if (type == Type::F64) return std::bit_cast<double>(bits);
  if (type == Type::F16) return halfValue(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(type == Type::BF16 ? bits << 16 : bits));
}

uint64_t unitsApart(uint64_t a, uint64_t b, Type type) {
  const uint64_t magnitudeBits = ir::lowBits(ir::widthOf(type) - 1);
  const uint64_t x = a & magnitudeBits;
  const uint64_t y = b & magnitudeBits;
  return (a ^ b) > magnitudeBits ? x + y : std::max(x, y) - std::min(x, y);
}

bool isClose(uint64_t foundBits, uint64_t expectedBits, Type type,
             const runtime::suite::Tolerance& tolerance) {
  const double found = realValue(foundBits, type);
  const double expected = realValue(expectedBits, type);
  if (!std::isfinite(found) || !std::isfinite(expected))
    return std::isnan(found) && std::isnan(expected);
  const double error = std::abs(found - expected);
  return (tolerance.ulp && unitsApart(foundBits, expectedBits, type) <= *tolerance.ulp) ||
         (tolerance.absolute && error <= *tolerance.absolute) ||
         (tolerance.relative && error <= *tolerance.relative * std::abs(expected));
}

std::string show(uint64_t bits, Type type) {
  if (type == Type::F64) return fmt::format("{} ({:#x})", realValue(bits, type), bits);
  if (ir::isFloat(type))
    return fmt::format("{} ({:#x})", static_cast<float>(realValue(bits, type)), bits);
  if (ir::isSigned(type))
    return fmt::format("{} ({:#x})", ir::signExtend(bits, ir::widthOf(type)), bits);
  return fmt::format("{0} ({0:#x})", bits);
}

}  // namespace

std::string Difference::describe() const {
  return fmt::format("{}: {} of {} elements differ; [{}] is {}, expected {}", name, wrong, elements,
                     firstWrong, found, expected);
}

Difference findDifference(const runtime::suite::Expectation& expectation,
                          std::span<const uint8_t> found, std::span<const uint8_t> expected) {
  const Type type = expectation.type;
  const uint32_t size = ir::sizeOf(type);
  Difference difference{expectation.name, found.size() / size};
  for (uint64_t i = 0; i < difference.elements; ++i) {
    uint64_t a = 0;
    uint64_t b = 0;
    std::memcpy(&a, &found[i * size], size);
    std::memcpy(&b, &expected[i * size], size);
    if (a == b || (ir::isFloat(type) && isClose(a, b, type, expectation.tolerance))) continue;
    if (difference.wrong++ != 0) continue;
    difference.firstWrong = i;
    difference.found = show(a, type);
    difference.expected = show(b, type);
  }
  return difference;
}

}  // namespace ptxvk::compare
