#include "vulkan/instance.h"

#include <string>

#include "vulkan/error.h"
#include "vulkan/validation.h"

namespace ptxvk::vulkan {
namespace {

[[noreturn]] void failWithoutDriver(const std::string& missing) {
  throw Error("no Vulkan " + missing +
              " was found. Install your GPU's Vulkan driver, or Mesa's lavapipe 25 or "
              "later to run on the CPU; in a checkout, 'tools/dev exec ptxvk ...' provides one");
}

VKAPI_ATTR VkBool32 VKAPI_CALL onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                         VkDebugUtilsMessageTypeFlagsEXT,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  reportValidationError(data->pMessage);
  return VK_FALSE;
}

VkInstance createInstance(bool validates) {
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "ptxvk",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = validates ? 1U : 0U,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = validates ? 1U : 0U,
                                  .ppEnabledExtensionNames = &extension};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) failWithoutDriver("driver");
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    throw Error(
        "PTXVK_VALIDATE=1 needs the Vulkan validation layer, which was not found; install it, "
        "or run under 'tools/dev exec'");
  }
  check(result, "start Vulkan");
  return instance;
}

}  // namespace

const Instance& Instance::get() {
  // Never destroyed: at exit, the driver may have been torn down first.
  static const Instance* const kInstance = new Instance;
  return *kInstance;
}

Instance::Instance() {
  if (volkInitialize() != VK_SUCCESS) failWithoutDriver("loader");
  instance_ = createInstance(isValidationRequested());
  volkLoadInstanceOnly(instance_);
  if (isValidationRequested()) {
    const VkDebugUtilsMessengerCreateInfoEXT info{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = onMessage};
    check(vkCreateDebugUtilsMessengerEXT(instance_, &info, nullptr, &messenger_),
          "listen to the validation layer");
  }

  uint32_t count = 0;
  if (vkEnumeratePhysicalDevices(instance_, &count, nullptr) != VK_SUCCESS || count == 0)
    failWithoutDriver("device");
  std::vector<VkPhysicalDevice> handles(count);
  check(vkEnumeratePhysicalDevices(instance_, &count, handles.data()), "list devices");
  for (VkPhysicalDevice handle : handles) devices_.push_back(describeDevice(handle));
}

}  // namespace ptxvk::vulkan
