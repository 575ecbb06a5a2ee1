#pragma once

#include <vector>

#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// Device memory behind the start of a sparse buffer. No work may be pending when it goes.
class SparseMemory {
 public:
  SparseMemory(Queue& queue, const Buffer& buffer);
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;
  ~SparseMemory();

  [[nodiscard]] uint64_t size() const { return size_; }
  /// Backs at least that much of the buffer for all later work, and does not wait.
  void growTo(uint64_t bytes);

 private:
  Queue& queue_;
  const Buffer& buffer_;
  VkQueue binder_ = VK_NULL_HANDLE;
  VkMemoryRequirements requirements_{};
  /// Counts the pieces that have been bound.
  OwnedSemaphore bound_;
  std::vector<VmaAllocation> pieces_;
  uint64_t size_ = 0;
};

}  // namespace ptxvk::vulkan
