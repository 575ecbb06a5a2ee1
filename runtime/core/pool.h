#pragma once

#include <memory>

#include "runtime/files/files.h"
#include "vulkan/sparse_memory.h"

using VmaVirtualBlock = struct VmaVirtualBlock_T*;

namespace ptxvk::runtime {

class Pool;

inline constexpr uint64_t kSmallestPool = 1 << 20;

/// A range of memory in a pool, which must outlive it. It can be freed without waiting for the
/// device, because work runs in order: whatever reuses the memory runs after its earlier users.
class Allocation {
 public:
  Allocation(Pool& pool, uint64_t size, uint32_t alignment = 256);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  [[nodiscard]] const Pool& pool() const { return pool_; }
  [[nodiscard]] uint64_t size() const { return size_; }
  /// The pointer to its first byte, for a module whose addresses have that many bits.
  [[nodiscard]] uint64_t pointer(uint32_t addressSize) const;

  [[nodiscard]] vulkan::Region region() const;

  void write(uint64_t offset, std::span<const uint8_t> bytes);
  void clear();
  /// Waits for all queued work, and returns the bytes.
  [[nodiscard]] Bytes read() const;

 private:
  Pool& pool_;
  uint64_t size_;
  uint64_t offset_ = 0;
  /// VMA's handle, which is a pointer or an integer by platform.
  uint64_t handle_ = 0;
};

/// One buffer of global memory. A 32-bit pointer is an offset into it. Its first page is never
/// allocated, so that no valid pointer is null. Neither is its last page, because accesses that are
/// out of range are redirected there.
class Pool {
 public:
  /// The pool is smaller than `size` if the device has no room for that much. A sparse pool takes
  /// device memory only as it fills. 32-bit pointers into it start at `narrowStart`, or just above.
  Pool(vulkan::Queue& queue, uint64_t size, vulkan::Memory memory = vulkan::Memory::Device,
       uint64_t narrowStart = 0);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] uint64_t address() const { return buffer_->address(); }
  /// The pointer to its first byte in a module of that address size. With 64 bits that is the
  /// device's address, or the host's if the memory is pinned.
  [[nodiscard]] uint64_t start(uint32_t addressSize) const;
  [[nodiscard]] const vulkan::Buffer& buffer() const { return *buffer_; }
  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] bool isPinned() const { return !buffer_->mapped().empty(); }
  /// The offset that stray pointers are clamped to. It rises as a sparse pool fills.
  [[nodiscard]] uint64_t limit() const;
  [[nodiscard]] bool holds(uint64_t pointer, uint32_t addressSize) const {
    return pointer - start(addressSize) < limit();
  }
  [[nodiscard]] bool hasRoomFor(uint64_t size, uint32_t alignment) const;
  /// Waits for all queued work, and returns the bytes.
  Bytes read(uint64_t offset, uint64_t size);
  [[nodiscard]] uint64_t usedBytes() const;
  [[nodiscard]] uint64_t unusedBytes() const;

 private:
  friend class Allocation;

  void backUpTo(uint64_t end);

  vulkan::Queue& queue_;
  uint64_t size_;
  uint64_t narrowStart_ = 0;
  bool isCutDown_ = false;
  std::unique_ptr<vulkan::Buffer> buffer_;
  /// Null unless the buffer is sparse.
  std::unique_ptr<vulkan::SparseMemory> backing_;
  VmaVirtualBlock free_ = nullptr;
};

}  // namespace ptxvk::runtime
