// A Vulkan layer that makes any driver fail, as the width of a dispatch tells it to.

#include <vulkan/vk_layer.h>

#include <csignal>
#include <string_view>

#include "tests/faults/faulty_layer.h"

namespace {

using ptxvk::test::FaultyWidth;

PFN_vkGetInstanceProcAddr nextInstanceFunction;
PFN_vkGetDeviceProcAddr nextDeviceFunction;
PFN_vkCmdDispatch nextDispatch;
PFN_vkQueueSubmit nextSubmit;
VkInstance createdInstance;
FaultyWidth lastWidth;
bool isLost = false;

/// Takes this layer's link off the loader's chain.
template <typename Chain>
auto* takeLink(const void* next, VkStructureType type) {
  auto* chain = static_cast<Chain*>(const_cast<void*>(next));
  while (chain->sType != type || chain->function != VK_LAYER_LINK_INFO)
    chain = static_cast<Chain*>(const_cast<void*>(chain->pNext));
  auto* link = chain->u.pLayerInfo;
  chain->u.pLayerInfo = link->pNext;
  return link;
}

VkResult createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  nextInstanceFunction = takeLink<VkLayerInstanceCreateInfo>(
                             info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                             ->pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      nextInstanceFunction(nullptr, "vkCreateInstance"))(info, allocator, instance);
  createdInstance = *instance;
  return result;
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
  nextDeviceFunction =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          ->pfnNextGetDeviceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(
      nextInstanceFunction(createdInstance, "vkCreateDevice"))(physical, info, allocator, device);
  if (result != VK_SUCCESS) return result;
  nextDispatch = reinterpret_cast<PFN_vkCmdDispatch>(nextDeviceFunction(*device, "vkCmdDispatch"));
  nextSubmit = reinterpret_cast<PFN_vkQueueSubmit>(nextDeviceFunction(*device, "vkQueueSubmit"));
  isLost = false;
  return result;
}

void dispatch(VkCommandBuffer commands, uint32_t width, uint32_t height, uint32_t depth) {
  lastWidth = FaultyWidth{width};
  nextDispatch(commands, width, height, depth);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* submissions, VkFence fence) {
  const FaultyWidth width = lastWidth;
  lastWidth = {};
  if (width == FaultyWidth::Crashes) {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (width == FaultyWidth::ExhaustsMemory) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  isLost |= width == FaultyWidth::LosesDevice;
  return isLost ? VK_ERROR_DEVICE_LOST : nextSubmit(queue, count, submissions, fence);
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* text) {
  const std::string_view name = text;
  if (name == "vkCmdDispatch") return reinterpret_cast<PFN_vkVoidFunction>(dispatch);
  if (name == "vkQueueSubmit") return reinterpret_cast<PFN_vkVoidFunction>(submit);
  if (name == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(deviceFunction);
  return nextDeviceFunction(device, text);
}

PFN_vkVoidFunction instanceFunction(VkInstance instance, const char* text) {
  const std::string_view name = text;
  if (name == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(createInstance);
  if (name == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(createDevice);
  return nextInstanceFunction(instance, text);
}

}  // namespace

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->pfnGetInstanceProcAddr = instanceFunction;
  pVersionStruct->pfnGetDeviceProcAddr = deviceFunction;
  return VK_SUCCESS;
}
