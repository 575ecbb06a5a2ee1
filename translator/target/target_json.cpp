#include "translator/target/target_json.h"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

namespace ptxvk {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const FloatBehaviour& behaviour) {
  Json json;
  for (const auto& [key, member] : kFloatBehaviours) json[key] = behaviour.*member;
  return json;
}

/// False is always safe, so it stands for what is absent.
FloatBehaviour behaviourFrom(const Json& json) {
  FloatBehaviour behaviour;
  for (const auto& [key, member] : kFloatBehaviours) behaviour.*member = json.value(key, false);
  return behaviour;
}

uint32_t numberFrom(const Json& json, const char* key, uint32_t least, uint32_t most) {
  const Json& value = json.at(key);
  if (value.is_number_unsigned() && value >= least && value <= most) return value.get<uint32_t>();
  throw std::invalid_argument(
      fmt::format("{} must be a whole number from {} to {}", key, least, most));
}

}  // namespace

Json toJson(const Target& target) {
  Json features = Json::array();
  target.features.forEach([&](Feature feature) { features.push_back(nameOf(feature)); });
  return {{"subgroupSize", target.subgroupSize},
          {"sharedBytes", target.sharedBytes},
          {"pushConstantBytes", target.pushConstantBytes},
          {"runsOnHost", target.runsOnHost},
          {"losesStoresAtSubgroupBarrier", target.losesStoresAtSubgroupBarrier},
          {"runsSubgroupsInTurns", target.runsSubgroupsInTurns},
          {"nanosecondsPerTick", target.nanosecondsPerTick},
          {"matrixTile", target.matrixTile},
          {"f32", toJson(target.f32)},
          {"f64", toJson(target.f64)},
          {"features", features}};
}

Target targetFromJson(const Json& json) {
  Target target{.subgroupSize = numberFrom(json, "subgroupSize", 1, 128),
                .sharedBytes = numberFrom(json, "sharedBytes", 16 << 10, UINT32_MAX),
                .pushConstantBytes = numberFrom(json, "pushConstantBytes", 128, UINT32_MAX),
                .f32 = behaviourFrom(json.value("f32", Json::object())),
                .f64 = behaviourFrom(json.value("f64", Json::object())),
                .runsOnHost = json.value("runsOnHost", false)};
  target.losesStoresAtSubgroupBarrier =
      json.value("losesStoresAtSubgroupBarrier", target.runsOnHost);
  target.runsSubgroupsInTurns =
      json.value("runsSubgroupsInTurns", target.losesStoresAtSubgroupBarrier);
  if (json.contains("nanosecondsPerTick"))
    target.nanosecondsPerTick = numberFrom(json, "nanosecondsPerTick", 1, UINT32_MAX);
  target.matrixTile = json.value("matrixTile", target.matrixTile);
  for (const uint32_t extent : target.matrixTile) {
    if (extent != 8 && extent != 16) throw std::invalid_argument("matrixTile must hold 8 or 16");
  }
  if (!std::has_single_bit(target.subgroupSize))
    throw std::invalid_argument("subgroupSize must be a power of two");
  for (const std::string& name : json.at("features").get<std::vector<std::string>>()) {
    if (const std::optional<Feature> feature = featureNamed(name)) target.features.insert(*feature);
  }
  return target;
}

}  // namespace ptxvk
