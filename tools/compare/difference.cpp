#include "tools/compare/difference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

uint64_t unitsApart(uint64_t a, uint64_t b, Type type) {
  const uint64_t magnitudeBits = ir::lowBits(ir::widthOf(type) - 1);
  const uint64_t x = a & magnitudeBits;
  const uint64_t y = b & magnitudeBits;
  return (a ^ b) > magnitudeBits ? x + y : std::max(x, y) - std::min(x, y);
}

/// Most integers would be subnormal floats or NaN.
Type resolve(Type type, uint64_t a, uint64_t b) {
  if (type != Type::B32 && type != Type::B64) return type;
  const Type real = type == Type::B32 ? Type::F32 : Type::F64;
  const auto isPlausible = [&](uint64_t bits) {
    const double value = realValue(bits, real);
    return value == 0 ||
           (real == Type::F32 ? std::isnormal(static_cast<float>(value)) : std::isnormal(value));
  };
  return isPlausible(a) && isPlausible(b)
             ? real
             : ir::integerType(ir::TypeKind::Unsigned, ir::widthOf(type));
}

/// Adds two elements whose bits differ. Returns whether they are within the tolerance.
bool measure(uint64_t a, uint64_t b, Type type, uint64_t index,
             const runtime::suite::Tolerance& tolerance, Difference& difference) {
  const bool isReal = ir::isFloat(type);
  // With the sign bit flipped, signed integers are as far apart as unsigned ones.
  const uint64_t flip = ir::isSigned(type) ? uint64_t{1} << (ir::widthOf(type) - 1) : 0;
  const uint64_t units =
      isReal ? unitsApart(a, b, type) : std::max(a ^ flip, b ^ flip) - std::min(a ^ flip, b ^ flip);
  const double expected =
      isReal ? realValue(b, type) : static_cast<double>(b ^ flip) - static_cast<double>(flip);
  if (isReal && (!std::isfinite(realValue(a, type)) || !std::isfinite(expected))) {
    ++(isNan(a, type) || isNan(b, type) ? difference.nans : difference.infinities);
    return false;
  }
  const double error =
      isReal ? std::abs(realValue(a, type) - expected) : static_cast<double>(units);
  const auto raise = [&](Largest& largest, double to) {
    if (to > largest.error && std::isfinite(to)) largest = {to, index};
  };
  raise(difference.ulp, static_cast<double>(units));
  raise(difference.absolute, error);
  raise(difference.relative, error / std::abs(expected));
  ++(units == 0 ? difference.zeroSigns
                : difference.histogram[std::ranges::upper_bound(kHistogramBars, units) -
                                       kHistogramBars.begin() - 1]);
  return isReal && ((tolerance.ulp && units <= *tolerance.ulp) ||
                    (tolerance.absolute && error <= *tolerance.absolute) ||
                    (tolerance.relative && error <= *tolerance.relative * std::abs(expected)));
}

/// Places elements in the cells of a map.
class MapGrid {
 public:
  MapGrid(uint64_t elements, uint64_t elementsPerRow)
      : perRow_(elementsPerRow != 0
                    ? elementsPerRow
                    : std::min(elements, kSide * (elements / (kSide * kSide / 2) + 1))),
        rows_(perRow_ == 0 ? 0 : (elements + perRow_ - 1) / perRow_) {}

  void mark(Map& map, uint64_t index, Map::Cell cell) const {
    const uint64_t columns = std::min(perRow_, kSide);
    const uint64_t lines = std::min(rows_, kSide);
    if (map.cells.empty())
      map = {static_cast<uint32_t>(columns), std::vector<Map::Cell>(columns * lines),
             perRow_ * rows_ / lines};
    Map::Cell& worst =
        map.cells[index / perRow_ * lines / rows_ * columns + index % perRow_ * columns / perRow_];
    worst = std::max(worst, cell);
  }

 private:
  static constexpr uint64_t kSide = 64;

  uint64_t perRow_;
  uint64_t rows_;
};

}  // namespace

double realValue(uint64_t bits, Type type) {
  if (type == Type::F64) return std::bit_cast<double>(bits);
  if (type == Type::F16) return halfValue(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(type == Type::BF16 ? bits << 16 : bits));
}

bool isNan(uint64_t bits, Type type) {
  return ir::isFloat(type) && !ir::isPair(type) && std::isnan(realValue(bits, type));
}

std::string show(uint64_t bits, Type type) {
  if (type == Type::F64) return fmt::format("{} ({:#x})", realValue(bits, type), bits);
  if (ir::isFloat(type) && !ir::isPair(type))
    return fmt::format("{} ({:#x})", static_cast<float>(realValue(bits, type)), bits);
  if (ir::isSigned(type))
    return fmt::format("{} ({:#x})", ir::signExtend(bits, ir::widthOf(type)), bits);
  return fmt::format("{0} ({0:#x})", bits);
}

std::string Difference::describe() const {
  const std::string place = kernel.empty() ? name
                            : launch == 0  ? fmt::format("{}: {}", kernel, name)
                                          : fmt::format("{} (launch {}): {}", kernel, launch, name);
  if (wrong == 0)
    return fmt::format("{}: {} of {} elements differ within tolerance", place, differing, elements);
  if (order == Order::Explains)
    return fmt::format("{}: {} of {} elements differ, only as the order of atomics allows", place,
                       wrong, elements);
  return fmt::format("{}: {} of {} elements differ; [{}] is {}, expected {}{}", place, wrong,
                     elements, firstWrong, found, expected,
                     order == Order::LeavesUndecided
                         ? "; undecided, since the result depends on the order of threads"
                         : "");
}

std::string Difference::describeErrors() const {
  std::vector<std::string> parts;
  if (ulp.error > 0 && ir::isFloat(type))
    parts.push_back(fmt::format("{:.0f} ULP at [{}]", ulp.error, ulp.index));
  if (absolute.error > 0)
    parts.push_back(fmt::format("absolute {:.3g} at [{}]", absolute.error, absolute.index));
  if (relative.error > 0)
    parts.push_back(fmt::format("relative {:.3g} at [{}]", relative.error, relative.index));
  if (!parts.empty()) parts[0].insert(0, "largest error: ");
  if (nans != 0) parts.push_back(fmt::format("{} NaN mismatches", nans));
  if (infinities != 0) parts.push_back(fmt::format("{} infinity mismatches", infinities));
  if (zeroSigns != 0) parts.push_back(fmt::format("{} zeros of the other sign", zeroSigns));
  return fmt::to_string(fmt::join(parts, ", "));
}

Difference findDifference(const runtime::suite::Expectation& expectation,
                          std::span<const uint8_t> found, std::span<const uint8_t> expected,
                          uint64_t elementsPerRow, const Fields& fields) {
  const uint32_t elementBytes = ir::sizeOf(expectation.type);
  Difference difference{expectation.name, expectation.type, found.size() / elementBytes};
  if (std::ranges::equal(found, expected)) return difference;
  const MapGrid grid(difference.elements, elementsPerRow);
  for (uint64_t at = 0, size = 0; at < found.size(); at += size) {
    const Type field = fields.typeAt(at, expectation.type);
    size = ir::sizeOf(field);
    uint64_t a = 0;
    uint64_t b = 0;
    std::memcpy(&a, &found[at], size);
    std::memcpy(&b, &expected[at], size);
    if (a == b) continue;
    const Type type = resolve(field, a, b);
    if (isNan(a, type) && isNan(b, type)) continue;
    if (difference.differing++ == 0) difference.type = type;
    runtime::suite::Tolerance tolerance = expectation.tolerance;
    if (const auto bound = fields.roundingBounds.find(at); bound != fields.roundingBounds.end())
      tolerance.absolute = tolerance.absolute.value_or(0) + bound->second;
    const uint64_t i = at / elementBytes;
    const bool isClose = measure(a, b, type, i, tolerance, difference);
    grid.mark(difference.map, i, isClose ? Map::Cell::WithinTolerance : Map::Cell::Wrong);
    if (isClose || difference.wrong++ != 0) continue;
    difference.type = type;
    difference.firstWrong = i;
    difference.found = show(a, type);
    difference.expected = show(b, type);
  }
  return difference;
}

uint64_t elementsPerRowOf(const runtime::suite::Case& testCase,
                          const runtime::suite::Expectation& result) {
  if (!result.isImage) return 0;
  const runtime::suite::Image& image = testCase.images.at(result.name);
  return image.extent.dimensions == 1 ? 0 : uint64_t{image.extent.size[0]} * image.format.channels;
}

}  // namespace ptxvk::compare
