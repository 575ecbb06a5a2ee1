#include "runtime/core/devices.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "translator/target/target_json.h"
#include "vulkan/error.h"
#include "vulkan/instance.h"

namespace ptxvk::cli {
namespace {

/// One device that fails must not hide the others. Without probes, its shaders trust nothing.
Target targetToSave(const vulkan::DeviceInfo& device) {
  try {
    if (device.whyUnusable.empty()) return runtime::probedTargetOf(device);
  } catch (const vulkan::Error& error) {
    printMessage(fmt::format("warning: {} was not probed: {}", device.name, error.what()));
  }
  return runtime::targetOf(device);
}

nlohmann::ordered_json toJson(const vulkan::DeviceInfo& device, size_t index) {
  const bool isUsable = device.whyUnusable.empty();
  nlohmann::ordered_json json{
      {"index", index},          {"name", device.name},        {"type", device.typeName()},
      {"driver", device.driver}, {"vulkan", device.version()}, {"usable", isUsable}};
  json.update(ptxvk::toJson(targetToSave(device)));
  return json;
}

void print(const vulkan::DeviceInfo& device, size_t index) {
  fmt::print("{}: {}\n   {}, Vulkan {}, {}\n", index, device.name, device.typeName(),
             device.version(), device.driver);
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
    nlohmann::ordered_json result{{"devices", list}};
    if (std::ranges::any_of(all, [](const auto& device) { return device.whyUnusable.empty(); }))
      result["default"] = runtime::chooseDevice(all, "");
    fmt::print("{}\n", result.dump(2));
  } else {
    for (size_t i = 0; i < all.size(); ++i) print(all[i], i);
  }
  const size_t best = runtime::chooseDevice(all, "");
  if (!json) fmt::print("The default is device {}.\n", best);
  return kSuccess;
}

}  // namespace ptxvk::cli
