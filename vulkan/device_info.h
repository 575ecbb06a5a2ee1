#pragma once

#include <volk.h>

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ptxvk::vulkan {

using NameSet = std::set<std::string_view>;

/// A logical device that an application has made, and will destroy.
struct ForeignDevice {
  VkInstance instance = VK_NULL_HANDLE;

  VkDevice device = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  uint32_t queueIndex = 0;
  /// The features that it was made with.
  NameSet features;
};

/// What a physical device is and can do.
struct DeviceInfo {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  std::string name;
  std::string driver;
  VkPhysicalDeviceType type{};
  uint32_t apiVersion = 0;
  VkPhysicalDeviceLimits limits{};
  uint64_t largestAllocation = 0;
  /// Of the largest heap of device memory.
  uint64_t memoryBytes = 0;
  /// NVIDIA's multiprocessors, AMD's compute units or Arm's cores. 0 if the driver does not say.
  uint32_t multiprocessors = 0;
  bool reportsBudget = false;
  bool isLavapipe = false;
  uint32_t queueFamily = 0;
  /// One that binds memory to sparse buffers, which on RADV may be another.
  std::optional<uint32_t> bindingFamily;
  uint32_t timestampBits = 0;
  /// Differs between any two drivers or GPUs that may compile a shader differently.
  std::string identity;

  /// The sizes that a pipeline may require; both are the default size if it has no choice.
  uint32_t smallestSubgroup = 0;
  uint32_t largestSubgroup = 0;
  uint32_t maxSubgroupsPerWorkgroup = UINT32_MAX;

  /// Rows, columns and depth of a subgroup's product of f16 matrices with f32 sums.
  std::array<uint32_t, 3> matrixTile{16, 16, 16};

  /// The features and properties of interest that it has, under Vulkan's names.
  NameSet features;
  /// Why it cannot run kernels, or empty.
  std::string whyUnusable;
  /// If set, this is used instead of a new logical device.
  std::optional<ForeignDevice> foreign;

  [[nodiscard]] bool has(std::string_view feature) const { return features.contains(feature); }
  [[nodiscard]] bool canGrowBuffers() const {
    return bindingFamily && has("sparseBinding") && has("sparseResidencyBuffer");
  }
  [[nodiscard]] std::string_view typeName() const;
  /// How much of `memoryBytes` this process may still take, as far as the driver says.
  [[nodiscard]] uint64_t availableBytes() const;
  /// Of Vulkan.
  [[nodiscard]] std::string version() const;
};

/// With a `foreign` device, only what that has enabled counts.
DeviceInfo describeDevice(VkPhysicalDevice device,
                          const std::optional<ForeignDevice>& foreign = {});

}  // namespace ptxvk::vulkan
