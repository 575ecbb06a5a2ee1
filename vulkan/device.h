#pragma once

#include "vulkan/device_info.h"

// As in vk_mem_alloc.h, which is too heavy for a header.
using VmaAllocator = struct VmaAllocator_T*;
using VmaAllocation = struct VmaAllocation_T*;

namespace ptxvk::vulkan {

/// A logical device with the features of `info` enabled, and its memory allocator.
class Device {
 public:
  explicit Device(DeviceInfo info);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] VkDevice get() const { return device_; }
  [[nodiscard]] const VolkDeviceTable& table() const { return table_; }
  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] VmaAllocator allocator() const { return allocator_; }

 private:
  DeviceInfo info_;
  VkDevice device_ = VK_NULL_HANDLE;
  VolkDeviceTable table_{};
  VmaAllocator allocator_ = nullptr;
};

}  // namespace ptxvk::vulkan
