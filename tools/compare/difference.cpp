#include "tools/compare/difference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "translator/demangle.h"

namespace ptxvk::compare {
namespace {

using ir::Type;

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

/// An element and its reference, as bits of the element's type.
struct Pair {
  uint64_t found;
  uint64_t expected;
  Type type;
  /// The value of a wide reference, which `expected` is rounded from.
  std::optional<double> exact;
};

/// Adds a pair's errors to a difference. Returns whether they are within the tolerance.
bool measure(const Pair& pair, uint64_t index, const runtime::suite::Tolerance& tolerance,
             Difference& difference) {
  const auto& [a, b, type, exact] = pair;
  const bool isReal = ir::isFloat(type);
  // With the sign bit flipped, signed integers are as far apart as unsigned ones.
  const uint64_t flip = ir::isSigned(type) ? uint64_t{1} << (ir::widthOf(type) - 1) : 0;
  const uint64_t units =
      isReal ? unitsApart(a, b, type) : std::max(a ^ flip, b ^ flip) - std::min(a ^ flip, b ^ flip);
  const double expected = isReal ? exact.value_or(realValue(b, type))
                                 : static_cast<double>(b ^ flip) - static_cast<double>(flip);
  if (isReal && (!std::isfinite(realValue(a, type)) || !std::isfinite(realValue(b, type)))) {
    if (a != b) ++(isNan(a, type) || isNan(b, type) ? difference.nans : difference.infinities);
    return false;
  }
  const double error =
      isReal ? std::abs(realValue(a, type) - expected) : static_cast<double>(units);
  const double steps =
      exact ? error / runtime::suite::spacingAt(*exact, type) : static_cast<double>(units);
  const auto raise = [&](Largest& largest, double to) {
    if (to > largest.error && std::isfinite(to)) largest = {to, index};
  };
  raise(difference.ulp, steps);
  raise(difference.absolute, error);
  raise(difference.relative, error / std::abs(expected));
  if (a == b) return true;
  ++(units == 0 ? difference.zeroSigns
                : difference.histogram[std::ranges::upper_bound(kHistogramBars, units) -
                                       kHistogramBars.begin() - 1]);
  return isReal && ((tolerance.ulp && steps <= *tolerance.ulp) ||
                    (tolerance.absolute && error <= *tolerance.absolute) ||
                    (tolerance.relative && error <= *tolerance.relative * std::abs(expected)));
}

/// The last side of a shape, or its last two if the last looks like the channels of a picture.
uint64_t elementsPerRowOf(const runtime::suite::Shape& shape) {
  if (shape.size() < 2) return 0;
  return shape.size() > 2 && shape.back() <= 4 ? shape.back() * shape[shape.size() - 2]
                                               : shape.back();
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

std::string showUlp(double error) {
  return std::trunc(error) == error ? fmt::format("{:.0f}", error) : fmt::format("{:.3f}", error);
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

std::vector<uint64_t> Difference::indicesOf(uint64_t element) const {
  std::vector<uint64_t> indices(std::max<size_t>(shape.size(), 1));
  for (size_t side = indices.size() - 1; side > 0; --side) {
    indices[side] = element % shape[side];
    element /= shape[side];
  }
  indices[0] = element;
  return indices;
}

std::string Difference::placeOf(uint64_t element) const {
  return fmt::format("[{}]", fmt::join(indicesOf(element), ", "));
}

std::string Difference::describe() const {
  const std::string writer = readableName(kernel);
  const std::string place = kernel.empty() ? name
                            : launch == 0  ? fmt::format("{}: {}", writer, name)
                                          : fmt::format("{} (launch {}): {}", writer, launch, name);
  if (differing == 0 && hasWideReference)
    return fmt::format("{}: all {} elements are correctly rounded", place, elements);
  if (wrong == 0)
    return fmt::format("{}: {} of {} elements differ within tolerance", place, differing, elements);
  if (order == Order::Explains)
    return fmt::format("{}: {} of {} elements differ, only as the order of atomics allows", place,
                       wrong, elements);
  return fmt::format("{}: {} of {} elements differ; {} is {}, expected {}{}", place, wrong,
                     elements, placeOf(firstWrong), found, expected,
                     order == Order::LeavesUndecided
                         ? "; undecided, since the result depends on the order of threads"
                         : "");
}

std::string Difference::describeErrors() const {
  std::vector<std::string> parts;
  if (ulp.error > 0 && ir::isFloat(type))
    parts.push_back(fmt::format("{} ULP at {}", showUlp(ulp.error), placeOf(ulp.index)));
  if (absolute.error > 0)
    parts.push_back(fmt::format("absolute {:.3g} at {}", absolute.error, placeOf(absolute.index)));
  if (relative.error > 0)
    parts.push_back(fmt::format("relative {:.3g} at {}", relative.error, placeOf(relative.index)));
  if (!parts.empty()) parts[0].insert(0, "largest error: ");
  if (nans != 0) parts.push_back(fmt::format("{} NaN mismatches", nans));
  if (infinities != 0) parts.push_back(fmt::format("{} infinity mismatches", infinities));
  if (zeroSigns != 0) parts.push_back(fmt::format("{} zeros of the other sign", zeroSigns));
  return fmt::to_string(fmt::join(parts, ", "));
}

Difference findDifference(const runtime::suite::Expectation& expectation,
                          std::span<const uint8_t> found, std::span<const uint8_t> expected,
                          const Fields& fields) {
  const uint32_t elementBytes = ir::sizeOf(expectation.type);
  const bool isWide = expectation.hasWideReference;
  Difference difference{.name = expectation.name,
                        .type = expectation.type,
                        .elements = found.size() / elementBytes,
                        .shape = expectation.shape,
                        .hasWideReference = isWide};
  if (std::ranges::equal(found, expected)) return difference;
  const MapGrid grid(difference.elements, elementsPerRowOf(expectation.shape));
  for (uint64_t at = 0, size = 0; at < found.size(); at += size) {
    const Type field = isWide ? expectation.type : fields.typeAt(at, expectation.type);
    size = ir::sizeOf(field);
    const uint64_t i = at / elementBytes;
    Pair pair{};
    std::memcpy(&pair.found, &found[at], size);
    if (isWide) {
      std::memcpy(&pair.exact.emplace(), &expected[i * sizeof(double)], sizeof(double));
      pair.expected = runtime::suite::roundedBits(*pair.exact, field);
    } else {
      std::memcpy(&pair.expected, &expected[at], size);
      if (pair.found == pair.expected) continue;
    }
    pair.type = resolve(field, pair.found, pair.expected);
    if (isNan(pair.found, pair.type) && isNan(pair.expected, pair.type)) continue;
    runtime::suite::Tolerance tolerance = expectation.tolerance;
    if (const auto bound = fields.roundingBounds.find(at); bound != fields.roundingBounds.end())
      tolerance.absolute = tolerance.absolute.value_or(0) + bound->second;
    const bool isClose = measure(pair, i, tolerance, difference);
    if (pair.found == pair.expected) continue;
    if (difference.differing++ == 0) difference.type = pair.type;
    grid.mark(difference.map, i, isClose ? Map::Cell::WithinTolerance : Map::Cell::Wrong);
    if (isClose || difference.wrong++ != 0) continue;
    difference.type = pair.type;
    difference.firstWrong = i;
    difference.found = show(pair.found, pair.type);
    difference.expected = isWide ? fmt::to_string(*pair.exact) : show(pair.expected, pair.type);
  }
  return difference;
}

}  // namespace ptxvk::compare
