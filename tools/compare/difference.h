#pragma once

#include <span>
#include <string>

#include "runtime/suite/suite.h"

namespace ptxvk::compare {

/// How one buffer or image differs from its reference.
struct Difference {
  std::string name;
  uint64_t elements = 0;
  /// How many are out of tolerance, and the first of those.
  uint64_t wrong = 0;
  uint64_t firstWrong = 0;
  std::string found{};
  std::string expected{};

  /// One line, for one that is wrong.
  [[nodiscard]] std::string describe() const;
};

/// Integers must be equal. Floats must have the same bits, both be NaN, or be finite and within
/// any one of the tolerances. The two spans are of the same size.
Difference findDifference(const runtime::suite::Expectation& expectation,
                          std::span<const uint8_t> found, std::span<const uint8_t> expected);

}  // namespace ptxvk::compare
