#pragma once

#include <memory>

#include "runtime/files/files.h"
#include "vulkan/queue.h"

using VmaVirtualBlock = struct VmaVirtualBlock_T*;

namespace ptxvk::runtime {

class Pool;

/// A range of the pool, which must outlive it. Freeing needs no wait, since all work is in order.
class Allocation {
 public:
  Allocation(Pool& pool, uint64_t size, uint32_t alignment = 256);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  [[nodiscard]] uint64_t size() const { return size_; }
  /// Its start as a module of that address size sees it.
  [[nodiscard]] uint64_t pointer(uint32_t addressSize) const;

  [[nodiscard]] vulkan::Region region() const;

  void write(uint64_t offset, std::span<const uint8_t> bytes);
  void clear();
  /// Waits.
  [[nodiscard]] Bytes read() const;

 private:
  Pool& pool_;
  uint64_t size_;
  uint64_t offset_ = 0;
  /// VMA's handle, which is a pointer or an integer by platform.
  uint64_t handle_ = 0;
};

/// All global memory: one buffer that 32-bit pointers are offsets into. Its first page is never
/// handed out, so that no pointer is null, and its last takes the accesses that are out of range.
class Pool {
 public:
  /// It is smaller than `size` if the device has no room for that.
  Pool(vulkan::Queue& queue, uint64_t size) : Pool(queue, size, vulkan::Memory::Device) {}
  /// Pinned memory, whose 32-bit pointers follow those of `below`.
  Pool(vulkan::Queue& queue, uint64_t size, const Pool& below);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] uint64_t address() const { return buffer_->address(); }
  /// The pointer to its first byte in a module of that address size. With 64 bits that is the
  /// device's address, or the host's if the memory is pinned.
  [[nodiscard]] uint64_t start(uint32_t addressSize) const;
  [[nodiscard]] const vulkan::Buffer& buffer() const { return *buffer_; }
  [[nodiscard]] uint64_t size() const { return size_; }
  /// The offset that stray pointers are clamped to.
  [[nodiscard]] uint32_t limit() const;
  /// Waits.
  Bytes read(uint64_t offset, uint64_t size);
  [[nodiscard]] uint64_t unusedBytes() const;

 private:
  friend class Allocation;

  Pool(vulkan::Queue& queue, uint64_t size, vulkan::Memory memory);

  vulkan::Queue& queue_;
  uint64_t size_;
  uint64_t narrowStart_ = 0;
  bool isCutDown_ = false;
  std::unique_ptr<vulkan::Buffer> buffer_;
  VmaVirtualBlock free_ = nullptr;
};

}  // namespace ptxvk::runtime
