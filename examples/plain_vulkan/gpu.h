#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

/// Throws if a Vulkan call failed.
void check(VkResult result);

/// Of the form that `Gpu::make` takes.
VkResult createComputePipeline(VkDevice device, const VkComputePipelineCreateInfo* info,
                               const VkAllocationCallbacks* allocator, VkPipeline* pipeline);

/// What any engine already has: a device, its memory and a queue. It knows nothing of ptxvk.
class Gpu {
 public:
  struct Buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    uint8_t* mapped;
  };

  /// Opens the first device, with these features under Vulkan's names, and these extensions.
  Gpu(std::set<std::string> features, std::vector<std::string> extensions);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  /// Mapped and zeroed.
  Buffer makeBuffer(VkDeviceSize size);
  /// Of one 32-bit channel, in the general layout. Its views may have any format of that size.
  VkImage makeImage(VkExtent2D extent, std::span<const float> texels);
  /// Records commands, submits them and waits.
  void run(const std::function<void(VkCommandBuffer)>& record);

  /// An object that lasts as long as the device.
  template <typename Info, typename Handle, typename Destroy>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              Destroy destroy, const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(create(device, &info, nullptr, &handle));
    cleanUps_.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkInstance instance{};
  VkPhysicalDevice physicalDevice{};
  VkDevice device{};
  VkDeviceCreateInfo creation{};
  uint32_t queueFamily = 0;
  /// Known only if `subgroupSizeControl` was among the features.
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT subgroupSizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};

 private:
  void chooseDevice();
  void enable(std::set<std::string> features);
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);

  VkPhysicalDeviceVulkan12Features vulkan12_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT sizeControl_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT};
  VkPhysicalDeviceFeatures core_{};
  const float priority_ = 1;
  VkDeviceQueueCreateInfo queues_{};
  const std::vector<std::string> extensionNames_;
  std::vector<const char*> extensions_;
  std::vector<std::function<void()>> cleanUps_;
};
