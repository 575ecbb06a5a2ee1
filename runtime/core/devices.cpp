#include "runtime/core/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "runtime/compile/cache.h"
#include "runtime/compile/probe.h"
#include "runtime/core/error.h"
#include "runtime/files/lower_case.h"
#include "vulkan/instance.h"
#include "vulkan/queue.h"
#include "vulkan/validation.h"

namespace ptxvk::runtime {
namespace {

bool matches(const vulkan::DeviceInfo& device, size_t index, std::string_view wanted) {
  if (!wanted.empty() && wanted.size() <= 2 &&
      wanted.find_first_not_of("0123456789") == std::string_view::npos) {
    return wanted == std::to_string(index);
  }
  // Lavapipe calls itself llvmpipe.
  const std::string part = lowerCase(wanted) == "lavapipe" ? "llvmpipe" : lowerCase(wanted);
  return lowerCase(device.name + ' ' + device.driver).find(part) != std::string::npos;
}

int rankOf(const vulkan::DeviceInfo& device) {
  if (device.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return 2;
  return device.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : 1;
}

}  // namespace

size_t chooseDevice(const std::vector<vulkan::DeviceInfo>& devices, std::string_view wanted) {
  const auto merit = [&](size_t i) { return std::pair(rankOf(devices[i]), devices[i].apiVersion); };
  std::optional<size_t> best;
  std::string list;
  for (size_t i = 0; i < devices.size(); ++i) {
    const vulkan::DeviceInfo& device = devices[i];
    list +=
        fmt::format("\n  {}: {}{}{}", i, device.name,
                    device.whyUnusable.empty() ? "" : ", unusable because ", device.whyUnusable);
    if (matches(device, i, wanted) && device.whyUnusable.empty() &&
        (!best || merit(i) > merit(*best)))
      best = i;
  }
  if (best) return *best;
  throw InputError(
      wanted.empty()
          ? "no Vulkan device is usable; install a newer driver, or Mesa's lavapipe 25 or later" +
                list
          : fmt::format("no usable device matches '{}'; give one of these by index or name{}",
                        wanted, list));
}

vulkan::DeviceInfo restrictedDevice(std::string_view wanted, const std::optional<Target>& profile) {
  const std::vector<vulkan::DeviceInfo>& devices = vulkan::Instance::get().devices();
  vulkan::DeviceInfo device = devices[chooseDevice(devices, wanted)];
  if (profile)
    (allFeatures() - profile->features).forEach([&](Feature feature) {
      device.features.erase(nameOf(feature));
    });
  return device;
}

Target targetOf(const vulkan::DeviceInfo& device) {
  Target target{
      .subgroupSize = std::clamp(32U, device.smallestSubgroup, device.largestSubgroup),
      .sharedBytes = device.limits.maxComputeSharedMemorySize,
      .pushConstantBytes = device.limits.maxPushConstantsSize,
      .runsOnHost = device.type == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .losesStoresAtSubgroupBarrier = device.isLavapipe,
      .runsSubgroupsInTurns = device.isLavapipe || device.type == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .nanosecondsPerTick =
          std::max(1U, static_cast<uint32_t>(std::lround(device.limits.timestampPeriod))),
      .matrixTile = device.matrixTile};
  allFeatures().forEach([&](Feature feature) {
    if (device.has(nameOf(feature))) target.features.insert(feature);
  });
  // Lavapipe takes fifty times as long to compile them as the loops that stand in for them.
  if (device.isLavapipe) target.features.erase(Feature::CooperativeMatrix);
  return target;
}

void adaptToRuntime(TranslationOptions& options, const Target& target) {
  // A CPU clamps every load anyway, and a GPU would pay for it.
  options.watched =
      target.runsOnHost || vulkan::isValidationRequested() ? Watched::All : Watched::Stores;
  options.pushesSharedSize = true;
}

Target probedTargetOf(const vulkan::DeviceInfo& device) {
  const vulkan::Device opened(device);
  vulkan::Queue queue(opened);
  Target target = targetOf(device);
  probeFloats(queue, Cache::standard(), target);
  return target;
}

}  // namespace ptxvk::runtime
