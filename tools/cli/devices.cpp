#include "runtime/devices.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "vulkan/instance.h"

namespace ptxvk::cli {
namespace {

std::string versionOf(const vulkan::DeviceInfo& device) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(device.apiVersion),
                     VK_API_VERSION_MINOR(device.apiVersion),
                     VK_API_VERSION_PATCH(device.apiVersion));
}

nlohmann::ordered_json toJson(const vulkan::DeviceInfo& device, size_t index) {
  const Target target = runtime::targetOf(device);
  std::vector<std::string_view> features;
  target.features.forEach([&](Feature feature) { features.push_back(nameOf(feature)); });
  return {{"index", index},
          {"name", device.name},
          {"type", device.typeName()},
          {"driver", device.driver},
          {"vulkan", versionOf(device)},
          {"usable", device.whyUnusable.empty()},
          {"subgroupSize", target.subgroupSize},
          {"sharedBytes", target.sharedBytes},
          {"pushConstantBytes", target.pushConstantBytes},
          {"features", features}};
}

void print(const vulkan::DeviceInfo& device, size_t index) {
  fmt::print("{}: {}\n   {}, Vulkan {}, {}\n", index, device.name, device.typeName(),
             versionOf(device), device.driver);
  if (!device.whyUnusable.empty())
    return fmt::print("   unusable because {}\n", device.whyUnusable);
  const Target target = runtime::targetOf(device);
  fmt::print("   subgroups of {}, {} KiB of shared memory\n", target.subgroupSize,
             target.sharedBytes >> 10);
}

}  // namespace

int devices(bool json) {
  const std::vector<vulkan::DeviceInfo>& all = vulkan::Instance::get().devices();
  if (json) {
    nlohmann::ordered_json list;
    for (size_t i = 0; i < all.size(); ++i) list.push_back(toJson(all[i], i));
    fmt::print("{}\n", nlohmann::ordered_json{{"devices", list}}.dump(2));
  } else {
    for (size_t i = 0; i < all.size(); ++i) print(all[i], i);
  }
  const size_t best = runtime::chooseDevice(all, "");
  if (!json) fmt::print("The default is device {}.\n", best);
  return kSuccess;
}

}  // namespace ptxvk::cli
