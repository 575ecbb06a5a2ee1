#pragma once

#include <array>

#include "runtime/core/pool.h"

namespace ptxvk::runtime {

/// The pools other than the main one, which are added as they are needed. They hold pinned memory,
/// and device memory that does not fit in the main pool. A kernel that can reach one of them is
/// slower, and one that can reach several is slower still.
class ExtraPools {
 public:
  ExtraPools(vulkan::Queue& queue, const Pool& main, uint64_t pinnedBytes, uint64_t deviceBytes);

  /// These return a pool that has room for an allocation, which the caller must make straight away.
  /// They throw `PoolError` if that would exceed the limit for this kind of memory.
  Pool& pinnedWithRoom(uint64_t size, uint32_t alignment = 256);
  Pool& deviceWithRoom(uint64_t size, uint32_t alignment);
  [[nodiscard]] uint64_t unusedDeviceBytes() const;

  /// Makes one of these pools reachable by the kernels that are launched from now on.
  void open(const Pool& pool);
  [[nodiscard]] size_t openCount() const { return open_.size(); }
  /// Returns the opened pool that contains the pointer, or null if there is none.
  [[nodiscard]] Pool* holding(uint64_t pointer, uint32_t addressSize) const;
  /// Returns the value of the push constant `HostValue::Pinned` for the next launch.
  std::array<uint64_t, 3> hostValue(uint32_t addressSize);

 private:
  [[nodiscard]] uint64_t usedBytes(bool isPinned) const;
  Pool& withRoom(bool isPinned, uint64_t size, uint32_t alignment);
  void dropEmpty();

  vulkan::Queue& queue_;
  const Pool& main_;
  uint64_t pinnedBytes_;
  uint64_t deviceBytes_;
  /// Sorted by the 32-bit pointers at which they start.
  std::vector<std::shared_ptr<Pool>> pools_;
  std::vector<Pool*> open_;
  /// See `PtxPools` in `shaders/memory.glsl`.
  std::unique_ptr<vulkan::Buffer> table_;
  /// The address size that the table is for, or 0 if it is out of date.
  uint32_t tabledAddressSize_ = 0;
};

}  // namespace ptxvk::runtime
