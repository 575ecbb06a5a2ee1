#pragma once

#include <cstdint>
#include <span>

#include "vulkan/device.h"

namespace ptxvk::vulkan {

enum class Memory : uint8_t {
  /// Never mapped.
  Device,
  /// The same, but it has only addresses until `SparseMemory` backs them.
  Sparse,
  /// Mapped; needs `flush` after the host writes.
  Upload,
  /// Mapped; needs `invalidate` before the host reads.
  Readback,
  /// Mapped and coherent, which every device offers.
  Shared,
};

/// A buffer with a device address.
class Buffer {
 public:
  Buffer(const Device& device, uint64_t size, Memory memory);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] VkBuffer get() const { return buffer_; }
  [[nodiscard]] uint64_t address() const { return address_; }
  [[nodiscard]] std::span<uint8_t> mapped() const { return mapped_; }

  void flush() const;
  void invalidate(uint64_t size) const;

 private:
  const Device& device_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
  uint64_t address_ = 0;
  std::span<uint8_t> mapped_;
};

}  // namespace ptxvk::vulkan
