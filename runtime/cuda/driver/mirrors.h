#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace ptxvk::cuda {

/// Memory that a program has registered, and the copy of it in pinned memory that kernels use.
class Mirror {
 public:
  Mirror(std::span<uint8_t> original, uint8_t* copy);

  /// Carries what either side has changed since the last time to the other. Bytes that neither has
  /// changed are not written, so both may go on working.
  void reconcile();

 private:
  std::mutex mutex_;
  const std::span<uint8_t> original_;
  uint8_t* const copy_;
  std::vector<uint8_t> agreed_;
};

/// Each belongs to its block, and goes with that.
struct Mirrors {
  std::vector<std::weak_ptr<Mirror>> all;

  /// Returns whether there are any.
  bool reconcile();
};

}  // namespace ptxvk::cuda
