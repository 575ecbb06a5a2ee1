#include "translator/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ptxvk {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr std::string_view kHostValues[] = {"pool",       "poolLimit", "variables", "imageTable",
                                            "status",     "spill",     "gridStart", "gridSize",
                                            "parameters", "zero",      "pinned"};
constexpr const char* kConstants[] = {"blockX", "blockY", "blockZ", "dynamicSharedBytes",
                                      "invocations"};
constexpr const char* kBindings[] = {"texels", "filtered", "surfaces"};
constexpr const char* kDescriptorTypes[] = {"sampledImage", "combinedImageSampler", "storageImage"};

Json toJson(const std::vector<Manifest::Field>& fields) {
  Json list = Json::array();
  for (const auto& [name, type, offset, size] : fields) {
    list.push_back({{"name", name}, {"type", type}, {"offset", offset}, {"size", size}});
  }
  return list;
}

std::vector<Manifest::Field> fieldsFrom(const Json& list) {
  std::vector<Manifest::Field> fields;
  for (const Json& field : list)
    fields.push_back({field["name"], field["type"], field["offset"], field["size"]});
  return fields;
}

}  // namespace

bool Manifest::needs(HostValue value) const {
  return std::ranges::count(hostValues, value, &PushConstant::value) != 0;
}

uint32_t Manifest::invocationsFor(uint32_t threads) const {
  if (subgroupSize == 0) return threads;
  const uint32_t threadsPerSubgroup = std::max(subgroupSize, warpSize);
  return (threads + threadsPerSubgroup - 1) / threadsPerSubgroup * subgroupSize;
}

std::string toJson(const Manifest& manifest) {
  Json hostValues = Json::array();
  for (const auto& [value, offset, size] : manifest.hostValues) {
    hostValues.push_back(
        {{"name", kHostValues[static_cast<size_t>(value)]}, {"offset", offset}, {"size", size}});
  }
  Json bindings = Json::array();
  for (const ImageBinding binding : manifest.bindings) {
    const auto number = static_cast<size_t>(binding);
    bindings.push_back({{"name", kBindings[number]},
                        {"set", 0},
                        {"binding", number},
                        {"type", kDescriptorTypes[number]}});
  }
  Json constants = Json::array();
  for (const SpecializationConstant constant : manifest.specializationConstants) {
    const auto id = static_cast<size_t>(constant);
    constants.push_back({{"name", kConstants[id]}, {"id", id}});
  }
  Json features = Json::array();
  manifest.features.forEach([&](Feature feature) { features.push_back(nameOf(feature)); });

  Json json{{"format", kFormat},
            {"kernel", manifest.kernel},
            {"addressSize", manifest.addressSize},
            {"math", nameOf(manifest.math)},
            {"parameters", toJson(manifest.parameters)},
            {"parameterBytes", manifest.parameterBytes},
            {"hostValues", hostValues},
            {"pushConstantBytes", manifest.pushConstantBytes},
            {"variables", toJson(manifest.variables)},
            {"variableBlockBytes", manifest.variableBlockBytes},
            {"bindings", bindings},
            {"specializationConstants", constants},
            {"sharedBytes", manifest.sharedBytes},
            {"spilledBytes", manifest.spilledBytes},
            {"subgroupSize", manifest.subgroupSize},
            {"warpSize", manifest.warpSize},
            {"features", features}};
  if (manifest.maxThreads) json["maxThreads"] = *manifest.maxThreads;
  if (manifest.requiredBlock) json["requiredBlock"] = *manifest.requiredBlock;
  return json.dump(2) + '\n';
}

Manifest manifestFromJson(std::string_view text) {
  const Json json = Json::parse(text);
  Manifest manifest{.kernel = json["kernel"],
                    .addressSize = json["addressSize"],
                    .parameters = fieldsFrom(json["parameters"]),
                    .parameterBytes = json["parameterBytes"],
                    .pushConstantBytes = json["pushConstantBytes"],
                    .variables = fieldsFrom(json["variables"]),
                    .variableBlockBytes = json["variableBlockBytes"],
                    .sharedBytes = json["sharedBytes"],
                    .spilledBytes = json["spilledBytes"],
                    .subgroupSize = json["subgroupSize"],
                    .warpSize = json["warpSize"]};
  for (const MathMode math : {MathMode::Exact, MathMode::Fast}) {
    if (json["math"].get<std::string>() == nameOf(math)) manifest.math = math;
  }
  for (const Json& value : json["hostValues"]) {
    const auto index =
        std::ranges::find(kHostValues, value["name"].get<std::string>()) - std::begin(kHostValues);
    manifest.hostValues.push_back({static_cast<HostValue>(index), value["offset"], value["size"]});
  }
  for (const Json& binding : json["bindings"]) manifest.bindings.push_back(binding["binding"]);
  for (const Json& constant : json["specializationConstants"])
    manifest.specializationConstants.push_back(constant["id"]);
  for (const Json& name : json["features"])
    manifest.features.insert(featureNamed(name.get<std::string>()).value());
  if (json.contains("maxThreads")) manifest.maxThreads = json["maxThreads"].get<uint64_t>();
  if (json.contains("requiredBlock"))
    manifest.requiredBlock = json["requiredBlock"].get<std::array<uint64_t, 3>>();
  return manifest;
}

}  // namespace ptxvk
