#include "tools/compare/reference/place_names.h"

#include <fmt/format.h>

#include "translator/demangle.h"

namespace ptxvk::reference {
namespace {

struct NamedBytes {
  std::string name;
  uint64_t start;
  uint64_t size;
};

/// A function's own variable is demangled with that function's name in front.
std::string nameInSource(const ir::Variable& variable) {
  const std::string name = readableName(variable.name);
  const size_t scope = name.rfind(")::");
  return scope == std::string::npos ? name : name.substr(scope + 3);
}

std::vector<NamedBytes> sharedVariablesOf(const Launch& launch) {
  std::vector<NamedBytes> all;
  for (const auto& [start, variable] : launch.program.sharedVariables) {
    all.push_back(
        {fmt::format("the shared variable '{}'", nameInSource(*variable)), start,
         variable->isDynamicShared() ? launch.shape.dynamicSharedBytes : variable->size()});
  }
  return all;
}

std::vector<NamedBytes> globalRegionsOf(const Device& device) {
  std::vector<NamedBytes> all;
  for (const auto& [start, region] : device.memory.regions()) {
    if (!region.name.empty()) all.push_back({region.name, start, region.bytes.size()});
  }
  return all;
}

}  // namespace

std::string nameOfPlace(const Launch& launch, ir::Space space, uint64_t address) {
  const bool isShared = space == ir::Space::Shared;
  if (!isShared && space != ir::Space::Global && space != ir::Space::Const) return "";
  const std::vector<NamedBytes> all =
      isShared ? sharedVariablesOf(launch) : globalRegionsOf(launch.device);
  // Shared addresses are 32 bits wide, and a small negative index wraps around.
  const auto offsetIn = [&](const NamedBytes& bytes) {
    return ir::signExtend(address - bytes.start, isShared ? 32 : 64);
  };
  const auto distanceTo = [&](const NamedBytes& bytes) {
    const auto offset = static_cast<uint64_t>(offsetIn(bytes));
    return offsetIn(bytes) < 0 ? -offset : offset < bytes.size ? 0 : offset - bytes.size + 1;
  };
  const auto nearest = std::ranges::min_element(all, {}, distanceTo);
  if (nearest == all.end() ||
      (!isShared && distanceTo(*nearest) > launch.device.memory.gapBetweenBuffers()))
    return "";
  return fmt::format("byte {} of {}, which has {} bytes", offsetIn(*nearest), nearest->name,
                     nearest->size);
}

}  // namespace ptxvk::reference
