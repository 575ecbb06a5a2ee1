#include "runtime/cuda/driver/settings.h"

#include <fmt/format.h>

#include "runtime/compile/cache.h"
#include "runtime/core/devices.h"
#include "runtime/core/environment.h"
#include "runtime/core/error.h"
#include "runtime/cuda/driver_api.h"
#include "translator/abi/windows.h"
#include "vulkan/instance.h"

namespace ptxvk::cuda {
namespace {

uint64_t poolSize(const char* variable, uint64_t defaultMiB) {
  const uint64_t bytes = runtime::sizeInEnvironment(variable).value_or(defaultMiB << 20);
  if (bytes < (1 << 20) || bytes > abi::kLargestPool) {
    throw runtime::InputError(
        fmt::format("{} must be from 1MiB to {}MiB", variable, abi::kLargestPool >> 20));
  }
  return bytes;
}

}  // namespace

Settings readSettings() {
  runtime::Options options{.device = runtime::inEnvironment("PTXVK_DEVICE"),
                           .translation = {.math = runtime::mathModeInEnvironment()}};
  // A bad setting of the cache is reported with the others.
  runtime::Cache::standard();
  const std::vector<vulkan::DeviceInfo>& devices = vulkan::Instance::get().devices();
  const vulkan::DeviceInfo& device = devices[runtime::chooseDevice(devices, options.device)];

  // A 32-bit process has little address space. On a CPU the pool takes some, and so does the
  // driver's compiler.
  constexpr bool kIsWide = kAddressSize == 64;
  const uint64_t narrowPool = device.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 256 : 512;
  options.poolBytes = poolSize("PTXVK_POOL_SIZE", kIsWide ? 2048 : narrowPool);
  options.pinnedBytes = poolSize("PTXVK_PINNED_SIZE", kIsWide ? 1024 : 128);
  return {options, &device, runtime::CaptureSettings::fromEnvironment()};
}

}  // namespace ptxvk::cuda
