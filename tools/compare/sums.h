#pragma once

#include <unordered_map>

#include "tools/compare/reference/executor.h"

namespace ptxvk::compare {

/// Follows the floats that atomics add up, to bound what another order of their terms could give.
class AtomicSums {
 public:
  void observe(const reference::Access& access);

  /// Calls `visit(address, bound)` for each sum that is in global memory.
  void forEachBound(const std::function<void(uint64_t, double)>& visit) const;

 private:
  struct Sum {
    uint64_t address = 0;
    ir::Type type = ir::Type::None;
    uint64_t termCount = 0;
    /// Of all its terms and its first value, so no partial sum is larger.
    double magnitude = 0;
    /// The bounds of those of its terms that were sums themselves.
    double inherited = 0;

    [[nodiscard]] double bound() const;
  };

  [[nodiscard]] double boundOf(uint64_t bits) const;
  void add(const reference::Access& access);

  std::unordered_map<const void*, Sum> sums_;
  /// By their bits, the sums that have been loaded. A block adds its own to the grid's, or stores
  /// it.
  std::unordered_map<uint64_t, double> loaded_;
};

}  // namespace ptxvk::compare
