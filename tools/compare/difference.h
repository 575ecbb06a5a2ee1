#pragma once

#include <array>
#include <span>
#include <string>
#include <unordered_map>

#include "runtime/suite/reals.h"
#include "runtime/suite/suite.h"

namespace ptxvk::compare {

/// The largest error of one kind among finite elements, and where it is.
struct Largest {
  double error = 0;
  uint64_t index = 0;
};

/// A buffer or image, cut into rows of cells. Each cell shows the worst of its elements.
struct Map {
  enum class Cell : uint8_t { Same, WithinTolerance, Wrong };

  uint32_t columns = 0;
  std::vector<Cell> cells{};
  uint64_t elementsPerRow = 0;
};

/// The first error of each bar of a histogram, in ULP or, for integers, in ones.
inline constexpr std::array<uint64_t, 8> kHistogramBars{1, 2, 3, 5, 17, 257, 4097, 65537};

/// How the order of atomics bears on elements that are out of tolerance.
enum class Order : uint8_t {
  Irrelevant,
  /// They are sums that were rounded in another order, or the same records in other slots.
  Explains,
  /// The reference itself gives other results in another order, so these may be right or wrong.
  LeavesUndecided,
};

/// What the reference knows of a buffer's elements from the accesses to them.
struct Fields {
  /// The type that starts at each byte, where the buffer's own type is only a guess. `B32` and
  /// `B64` are floats if both sides look like floats.
  std::vector<ir::Type> types{};
  /// By offset: how far another order of its terms can move a sum.
  std::unordered_map<uint64_t, double> roundingBounds{};

  [[nodiscard]] ir::Type typeAt(uint64_t offset, ir::Type declared) const {
    if (types.empty()) return declared;
    return types[offset] == ir::Type::None ? ir::Type::U8 : types[offset];
  }
};

/// How a buffer, image or variable differs from its reference.
struct Difference {
  std::string name;
  ir::Type type = ir::Type::None;
  uint64_t elements = 0;
  /// How many have other bits, unless both are NaN. A wide reference is rounded for this.
  uint64_t differing = 0;
  /// How many of those are out of tolerance, and the first of them.
  uint64_t wrong = 0;
  uint64_t firstWrong = 0;
  std::string found{};
  std::string expected{};

  Largest ulp{};
  Largest absolute{};
  Largest relative{};
  /// Only one side is NaN; either is infinite; both are zeros.
  uint64_t nans = 0;
  uint64_t infinities = 0;
  uint64_t zeroSigns = 0;
  std::array<uint64_t, kHistogramBars.size()> histogram{};
  /// Empty if nothing differs.
  Map map{};

  /// The kernel that wrote it, if that is known, and the launch's number from 1, or else 0.
  std::string kernel{};
  size_t launch = 0;
  Order order = Order::Irrelevant;
  /// As in the expectation. Indices above count elements from the start, whatever the shape.
  runtime::suite::Shape shape{};
  bool hasWideReference = false;

  [[nodiscard]] bool fails() const { return wrong != 0 && order != Order::Explains; }
  /// Against a wide reference, even a correctly rounded result has an error.
  [[nodiscard]] bool hasErrors() const { return differing != 0 || ulp.error > 0; }
  [[nodiscard]] std::vector<uint64_t> indicesOf(uint64_t element) const;
  /// Such as `[2, 7]`.
  [[nodiscard]] std::string placeOf(uint64_t element) const;
  /// One line on what differs, and one on by how much. For one that has errors.
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::string describeErrors() const;
};

/// Integers must be equal. Floats must have the same bits, both be NaN, or be finite and within any
/// one of the tolerances. `expected` has as many elements as `found`: doubles if the expectation
/// has a wide reference, which the nearest value of the result's type always matches.
Difference findDifference(const runtime::suite::Expectation& expectation,
                          std::span<const uint8_t> found, std::span<const uint8_t> expected,
                          const Fields& fields = {});

/// Whole steps in full, and fractions of one to three decimals.
std::string showUlp(double error);
using runtime::suite::realValue;
bool isNan(uint64_t bits, ir::Type type);
/// As a number of that type, and as bits.
std::string show(uint64_t bits, ir::Type type);

}  // namespace ptxvk::compare
