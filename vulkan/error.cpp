#include "vulkan/error.h"

#include <fmt/format.h>

namespace ptxvk::vulkan {
namespace {

std::string reasonFor(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost, as after a wild pointer or an endless kernel";
    case VK_ERROR_FORMAT_NOT_SUPPORTED: return "the device does not support the format";
    default: return fmt::format("Vulkan returned error {}", static_cast<int>(result));
  }
}

}  // namespace

void check(VkResult result, std::string_view action) {
  if (result >= VK_SUCCESS) return;
  const std::string message = fmt::format("cannot {}: {}", action, reasonFor(result));
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
    throw OutOfMemory(message);
  throw Error(message);
}

}  // namespace ptxvk::vulkan
