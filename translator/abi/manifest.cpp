#include "translator/abi/manifest.h"

#include <algorithm>
#include <set>
#include <utility>

#include "translator/ptx/ir/module.h"

namespace ptxvk {

bool Manifest::needs(HostValue value) const {
  return std::ranges::count(hostValues, value, &PushConstant::value) != 0;
}

bool Manifest::has(SpecializationConstant constant) const {
  return std::ranges::count(specializationConstants, constant) != 0;
}

uint32_t Manifest::invocationsFor(uint32_t threads) const {
  if (subgroupSize == 0) return threads;
  const uint32_t threadsPerSubgroup = std::max(subgroupSize, warpSize);
  return (threads + threadsPerSubgroup - 1) / threadsPerSubgroup * subgroupSize;
}

Manifest::Field Manifest::Field::of(const ir::Variable& variable) {
  return {variable.name, std::string(ir::nameOf(variable.type)), variable.offset, variable.size()};
}

std::string_view nameOf(HostValue value) {
  constexpr std::string_view kNames[] = {"pool",          "poolLimit", "variables", "imageTable",
                                         "status",        "spill",     "gridStart", "gridSize",
                                         "parameters",    "zero",      "pinned",    "heap",
                                         "gridWorkspace", "gridId",    "sharedSize"};
  return kNames[static_cast<size_t>(value)];
}

void addInitialValues(const ir::Module& module, Manifest& manifest) {
  // Two functions may each have a variable of one name, so the offset tells them apart.
  std::set<std::pair<uint64_t, std::string>> named;
  for (const Manifest::Variable& variable : std::exchange(manifest.variables, {}))
    named.emplace(variable.offset, variable.name);
  std::vector<ir::VariableId> pending;
  for (ir::VariableId id = 0; id < module.variables.size(); ++id) {
    const ir::Variable& variable = module.variables[id];
    if (variable.isInModuleBlock() && named.contains({variable.offset, variable.name}))
      pending.push_back(id);
  }
  std::set<ir::VariableId> reached;
  while (!pending.empty()) {
    const ir::VariableId id = pending.back();
    pending.pop_back();
    if (!reached.insert(id).second) continue;
    for (const ir::Relocation& relocation : module.variables[id].relocations) {
      if (relocation.target.isVariable()) pending.push_back(relocation.target.id);
    }
  }
  for (const ir::VariableId id : reached) {
    const ir::Variable& variable = module.variables[id];
    manifest.variables.push_back({Manifest::Field::of(variable), initialValueOf(module, variable)});
  }
}

}  // namespace ptxvk
