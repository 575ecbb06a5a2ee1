#pragma once

#include <vector>

#include "vulkan/device_info.h"

namespace ptxvk::vulkan {

/// The process's connection to Vulkan. There is one, because volk's functions are global.
class Instance {
 public:
  /// Throws, with a remedy, if there is no loader or driver, or no validation layer when one is
  /// requested.
  static const Instance& get();

  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] VkInstance handle() const { return instance_; }
  /// Never empty.
  [[nodiscard]] const std::vector<DeviceInfo>& devices() const { return devices_; }

 private:
  Instance();
  ~Instance() = default;

  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<DeviceInfo> devices_;
};

}  // namespace ptxvk::vulkan
