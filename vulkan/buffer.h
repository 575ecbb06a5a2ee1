#pragma once

#include <cstdint>
#include <span>

#include "vulkan/device.h"

namespace ptxvk::vulkan {

enum class Memory : uint8_t { Device, Upload, Readback };

/// A buffer with a device address. One for upload or readback is also mapped, and coherent.
class Buffer {
 public:
  Buffer(const Device& device, uint64_t size, Memory memory);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] VkBuffer get() const { return buffer_; }
  [[nodiscard]] uint64_t address() const { return address_; }
  [[nodiscard]] std::span<uint8_t> mapped() const { return mapped_; }

 private:
  const Device& device_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
  uint64_t address_ = 0;
  std::span<uint8_t> mapped_;
};

}  // namespace ptxvk::vulkan
