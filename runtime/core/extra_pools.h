#pragma once

#include <array>

#include "runtime/core/pool.h"

namespace ptxvk::runtime {

/// The pools beside the main one, which are added as they are needed: pinned memory, and device
/// memory that the main pool has no room for. Kernels pay for reaching them, and more for several.
class ExtraPools {
 public:
  ExtraPools(vulkan::Queue& queue, const Pool& main, uint64_t pinnedBytes, uint64_t deviceBytes);

  /// One with room for an allocation, which must follow at once. Throws `PoolError` past the limit.
  Pool& pinnedWithRoom(uint64_t size, uint32_t alignment = 256);
  Pool& deviceWithRoom(uint64_t size, uint32_t alignment);
  [[nodiscard]] uint64_t unusedDeviceBytes() const;

  /// Lets later kernels reach one of them.
  void open(const Pool& pool);
  [[nodiscard]] size_t openCount() const { return open_.size(); }
  /// Of those that are open, or null.
  [[nodiscard]] Pool* holding(uint64_t pointer, uint32_t addressSize) const;
  /// `HostValue::Pinned` for the next launch.
  std::array<uint64_t, 3> hostValue(uint32_t addressSize);

 private:
  [[nodiscard]] uint64_t usedBytes(bool isPinned) const;
  Pool& withRoom(bool isPinned, uint64_t size, uint32_t alignment);
  void dropEmpty();

  vulkan::Queue& queue_;
  const Pool& main_;
  uint64_t pinnedBytes_;
  uint64_t deviceBytes_;
  /// In the order of their 32-bit pointers.
  std::vector<std::shared_ptr<Pool>> pools_;
  std::vector<Pool*> open_;
  /// See `PtxPools` in `shaders/memory.glsl`.
  std::unique_ptr<vulkan::Buffer> table_;
  /// The address size that the table is for, or 0 if it is out of date.
  uint32_t tabledAddressSize_ = 0;
};

}  // namespace ptxvk::runtime
