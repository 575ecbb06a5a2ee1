#include <fmt/ranges.h>

#include "runtime/core/context.h"
#include "runtime/core/devices.h"
#include "tools/cli/commands.h"
#include "tools/doctor/abilities.h"
#include "tools/doctor/self_test.h"
#include "vulkan/compiler.h"
#include "vulkan/instance.h"

namespace ptxvk::cli {
namespace {

void printList(std::string_view heading, const std::vector<std::string>& items) {
  fmt::print("  {}:{}\n", heading, items.empty() ? " nothing" : "");
  for (const std::string& item : items) fmt::print("    {}\n", item);
}

/// Returns whether its self-test passes.
bool examine(const runtime::Options& options) {
  runtime::Context context(options);
  const vulkan::DeviceInfo& device = context.device().info();
  fmt::print("  {} MiB of memory, at most {} MiB in one allocation\n", device.memoryBytes >> 20,
             device.largestAllocation >> 20);
  fmt::print("  subgroups of {} to {}, workgroups of {}, {} bytes of push constants\n",
             device.smallestSubgroup, device.largestSubgroup,
             device.limits.maxComputeWorkGroupInvocations, context.target.pushConstantBytes);
  const doctor::Abilities abilities = doctor::abilitiesOf(context.target);
  printList("native", abilities.native);
  printList("emulated", abilities.emulated);
  printList("refused", abilities.refused);
  // What is above should survive a driver that crashes below.
  std::fflush(stdout);
  bool passes = true;
  fmt::print("  self-test:\n");
  for (const auto& [name, failure] : doctor::runSelfTest(context)) {
    fmt::print("    {}: {}\n", name, failure.empty() ? "passed" : "FAILED: " + failure);
    passes &= failure.empty();
  }
  return passes;
}

}  // namespace

int doctor(const std::optional<Target>& profile) {
  fmt::print("ptxvk {}, {}\n", PTXVK_VERSION, vulkan::compilerVersion());
  showCache(false);
  std::fflush(stdout);
  const std::vector<vulkan::DeviceInfo>& all = vulkan::Instance::get().devices();
  bool passes = true;
  for (size_t i = 0; i < all.size(); ++i) {
    const vulkan::DeviceInfo& device = all[i];
    fmt::print("\n{}: {}\n  {}, Vulkan {}, {}\n", i, device.name, device.typeName(),
               device.version(), device.driver);
    if (!device.whyUnusable.empty()) {
      fmt::print("  unusable because {}\n", device.whyUnusable);
      continue;
    }
    try {
      passes &= examine({.device = std::to_string(i),
                         .profile = profile,
                         .poolBytes = 16 << 20,
                         .usesCache = false});
    } catch (const std::runtime_error& error) {
      fmt::print("  FAILED: {}\n", error.what());
      passes = false;
    }
  }
  std::fflush(stdout);
  fmt::print("\nThe default is device {}.\n", runtime::chooseDevice(all, ""));
  return passes ? kSuccess : kFailure;
}

}  // namespace ptxvk::cli
