#include "vulkan/device.h"

#include <vk_mem_alloc.h>

#include "vulkan/error.h"
#include "vulkan/features.h"
#include "vulkan/instance.h"

namespace ptxvk::vulkan {

namespace {

VkDevice createDevice(const DeviceInfo& info) {
  FeatureChain features(info.handle);
  features.enableOnly(info.features);
  const float priority = 1;
  const auto oneQueueOf = [&](uint32_t family) {
    return VkDeviceQueueCreateInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = family,
                                   .queueCount = 1,
                                   .pQueuePriorities = &priority};
  };
  const uint32_t bindingFamily = info.bindingFamily.value_or(info.queueFamily);
  const VkDeviceQueueCreateInfo queues[] = {oneQueueOf(info.queueFamily),
                                            oneQueueOf(bindingFamily)};
  const VkDeviceCreateInfo create{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features.head(),
      .queueCreateInfoCount = bindingFamily == info.queueFamily ? 1U : 2U,
      .pQueueCreateInfos = queues,
      .enabledExtensionCount = static_cast<uint32_t>(features.extensions().size()),
      .ppEnabledExtensionNames = features.extensions().data()};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(info.handle, &create, nullptr, &device), "open " + info.name);
  return device;
}

}  // namespace

Device::Device(DeviceInfo info)
    : info_(std::move(info)), device_(info_.foreign ? info_.foreign->device : createDevice(info_)) {
  volkLoadDeviceTable(&table_, device_);

  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = vkGetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = vkGetDeviceProcAddr};
  // VMA's own size for blocks is much of a 32-bit address space, and more than small buffers need.
  constexpr VkDeviceSize kBlockBytes = 32 << 20;
  const VmaAllocatorCreateInfo allocator{
      .flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
      .physicalDevice = info_.handle,
      .device = device_,
      .preferredLargeHeapBlockSize = kBlockBytes,
      .pVulkanFunctions = &functions,
      .instance = info_.foreign ? info_.foreign->instance : Instance::get().handle(),
      .vulkanApiVersion = VK_API_VERSION_1_2};
  const VkResult result = vmaCreateAllocator(&allocator, &allocator_);
  if (result != VK_SUCCESS && !info_.foreign) table_.vkDestroyDevice(device_, nullptr);
  check(result, "create the memory allocator");
}

Device::~Device() {
  vmaDestroyAllocator(allocator_);
  if (!info_.foreign) table_.vkDestroyDevice(device_, nullptr);
}

}  // namespace ptxvk::vulkan
