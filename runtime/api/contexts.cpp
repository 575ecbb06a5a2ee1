// Contexts, on a device of their own or on an application's.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/api/objects.h"
#include "runtime/core/devices.h"
#include "runtime/core/error.h"
#include "vulkan/features.h"
#include "vulkan/instance.h"

// After volk, which declares Vulkan's functions as pointers.
#include "ptxvk_vulkan.h"

using namespace ptxvk;
using namespace ptxvk::api;

namespace {

vulkan::DeviceInfo describeForeign(const ptxvk_vulkan_device& device) {
  require(device.instance, "instance");
  require(device.physical_device, "physical_device");
  require(device.device, "device");
  const VkDeviceCreateInfo& creation = given(device.create_info, "create_info");
  if (std::ranges::none_of(std::span(creation.pQueueCreateInfos, creation.queueCreateInfoCount),
                           [&](const VkDeviceQueueCreateInfo& queues) {
                             return queues.queueFamilyIndex == device.queue_family &&
                                    device.queue_index < queues.queueCount;
                           })) {
    throw runtime::InputError(fmt::format("the device was created without queue {} of family {}",
                                          device.queue_index, device.queue_family));
  }
  // This loads the loader's functions, which serve the devices of any instance.
  vulkan::Instance::get();
  vulkan::DeviceInfo info = vulkan::describeDevice(
      device.physical_device,
      vulkan::ForeignDevice{device.instance, device.device, device.queue_family, device.queue_index,
                            vulkan::featuresEnabledBy(creation)});
  if (!info.whyUnusable.empty())
    throw runtime::InputError(fmt::format("cannot use {}: {}", info.name, info.whyUnusable));
  return info;
}

}  // namespace

ptxvk_result ptxvk_context_create(const ptxvk_options* options, ptxvk_context** context) {
  return guarded([&] {
    given(context, "context") = nullptr;
    const runtime::Options choices = optionsFrom(options);
    *context =
        new ptxvk_context(choices, runtime::restrictedDevice(choices.device, choices.profile));
  });
}

ptxvk_result ptxvk_context_adopt(const ptxvk_vulkan_device* device, const ptxvk_options* options,
                                 ptxvk_context** context) {
  return guarded([&] {
    given(context, "context") = nullptr;
    *context = new ptxvk_context(optionsFrom(options), describeForeign(given(device, "device")));
  });
}

void ptxvk_context_destroy(ptxvk_context* context) { delete context; }

VkBuffer ptxvk_pool_buffer(ptxvk_context* context) {
  return context == nullptr ? VK_NULL_HANDLE : context->runtime.pool().buffer().get();
}

ptxvk_result ptxvk_submit(ptxvk_context* context) {
  return guarded([&] { given(context, "context").runtime.queue().flush(); });
}

ptxvk_result ptxvk_wait(ptxvk_context* context) {
  return guarded([&] { given(context, "context").runtime.synchronize(); });
}
