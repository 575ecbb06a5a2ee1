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

constexpr bool kIsWide = kAddressSize == 64;

uint64_t memoryLimit(const char* variable, uint64_t usual) {
  const uint64_t bytes = runtime::sizeInEnvironment(variable).value_or(usual);
  const uint64_t most = kIsWide ? uint64_t{1} << 40 : abi::kLargestPool;
  if (bytes < (1 << 20) || bytes > most)
    throw runtime::InputError(fmt::format("{} must be from 1MiB to {}MiB", variable, most >> 20));
  return bytes;
}

void chooseMemory(runtime::Options& options, const vulkan::DeviceInfo& device) {
  constexpr uint64_t kMiB = 1 << 20;
  // A 32-bit process has little address space. On a CPU the pool takes some, and so does the
  // driver's compiler.
  const uint64_t narrow = (device.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 256 : 512) * kMiB;
  const uint64_t total = memoryLimit("PTXVK_POOL_SIZE", kIsWide ? device.memoryBytes : narrow);
  // A pool that cannot grow takes all its memory at once.
  const uint64_t mostInPool = kIsWide && !device.canGrowBuffers() ? 2048 * kMiB : abi::kLargestPool;
  options.growsPool = true;
  options.poolBytes = std::min(total, mostInPool);
  options.extraBytes = total - options.poolBytes;
  options.pinnedBytes = memoryLimit("PTXVK_PINNED_SIZE", (kIsWide ? 16384 : 128) * kMiB);
}

}  // namespace

Settings readSettings() {
  runtime::Options options{.device = runtime::inEnvironment("PTXVK_DEVICE"),
                           .translation = {.math = runtime::mathModeInEnvironment()}};
  // This throws if the cache's variables are invalid, so that they are reported now, like the
  // others.
  runtime::Cache::standard();
  const std::vector<vulkan::DeviceInfo>& devices = vulkan::Instance::get().devices();
  const vulkan::DeviceInfo& device = devices[runtime::chooseDevice(devices, options.device)];

  chooseMemory(options, device);
  options.compilesAhead = true;
  options.profiles = runtime::inEnvironment("PTXVK_PROFILE") == "1";
  return {options, &device, runtime::CaptureSettings::fromEnvironment()};
}

}  // namespace ptxvk::cuda
