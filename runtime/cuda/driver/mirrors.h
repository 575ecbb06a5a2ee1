#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace ptxvk::cuda {

/// Kernels cannot reach host memory that a program has registered, so they use a copy of it in
/// pinned memory. This keeps the original and the copy in step.
class Mirror {
 public:
  Mirror(std::span<uint8_t> original, uint8_t* copy);

  /// Copies whatever has changed on one side since the last call to the other side. Unchanged bytes
  /// are not written, so the host and the device may both keep working meanwhile.
  void reconcile();

 private:
  std::mutex mutex_;
  const std::span<uint8_t> original_;
  uint8_t* const copy_;
  std::vector<uint8_t> agreed_;
};

/// All the mirrors that exist. Each is owned by its `Block`, and is destroyed with that.
struct Mirrors {
  std::vector<std::weak_ptr<Mirror>> all;

  /// Reconciles every mirror, and returns whether there are any.
  bool reconcile();
};

}  // namespace ptxvk::cuda
