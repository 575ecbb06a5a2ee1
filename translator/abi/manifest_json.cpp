#include "translator/abi/manifest_json.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "translator/abi/windows.h"

namespace ptxvk {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr const char* kConstants[] = {"blockX", "blockY", "blockZ", "dynamicSharedBytes",
                                      "invocations"};
constexpr std::string_view kBindings[] = {"texels", "filtered", "surfaces"};
constexpr const char* kDescriptorTypes[] = {"sampledImage", "combinedImageSampler", "storageImage"};

/// The features that are not part of Vulkan 1.2.
constexpr std::pair<Feature, const char*> kExtensions[] = {
    {Feature::BufferFloatAdd, "VK_EXT_shader_atomic_float"},
    {Feature::SharedFloatAdd, "VK_EXT_shader_atomic_float"},
    {Feature::AliasedShared, "VK_KHR_workgroup_memory_explicit_layout"},
    {Feature::CooperativeMatrix, "VK_KHR_cooperative_matrix"},
    {Feature::Clock, "VK_KHR_shader_clock"},
    {Feature::DeviceClock, "VK_KHR_shader_clock"},
    {Feature::MaximalReconvergence, "VK_KHR_shader_maximal_reconvergence"}};

template <typename Item, typename Describe>
Json listOf(const std::vector<Item>& items, Describe describe) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describeField(const Manifest::Field& field) {
  return {
      {"name", field.name}, {"type", field.type}, {"offset", field.offset}, {"size", field.size}};
}

Json describePointer(const InitialValue::Pointer& pointer) {
  return {{"offset", pointer.offset},
          {"size", pointer.size},
          {"firstByte", pointer.firstByte},
          {"target", static_cast<int64_t>(pointer.target)}};
}

Json describeVariable(const Manifest::Variable& variable) {
  Json json = describeField(variable);
  json["initial"] = fmt::format("{:02x}", fmt::join(variable.initial.bytes, ""));
  json["pointers"] = listOf(variable.initial.pointers, describePointer);
  return json;
}

Json describeHostValue(const Manifest& manifest, const Manifest::PushConstant& constant) {
  Json json{{"name", nameOf(constant.value)}, {"offset", constant.offset}, {"size", constant.size}};
  if (constant.value == HostValue::ImageTable) json["bufferBytes"] = manifest.imageTableBytes;
  if (constant.value == HostValue::Status) json["bufferBytes"] = kStatusBytes;
  return json;
}

Json describeBinding(const Manifest::Binding& binding) {
  const auto kind = static_cast<size_t>(binding.kind);
  Json json{{"name", kBindings[kind]},
            {"set", 0},
            {"binding", binding.number},
            {"type", kDescriptorTypes[kind]},
            {"count", binding.resource ? 1 : kImageHandles}};
  if (const auto& resource = binding.resource) {
    json[resource->isParameter ? "parameter" : "variable"] = resource->name;
    json["offset"] = resource->offset;
    json["dimensions"] = resource->dimensions;
    if (resource->isLayered) json["layered"] = true;
  }
  return json;
}

Json describeConstant(SpecializationConstant constant) {
  const auto id = static_cast<size_t>(constant);
  return {{"name", kConstants[id]}, {"id", id}};
}

void addRequirements(const Manifest& manifest, Json& json) {
  Json features = Json::array();
  std::set<std::string> extensions;
  manifest.features.forEach([&](Feature feature) { features.push_back(nameOf(feature)); });
  for (const auto& [feature, extension] : kExtensions) {
    if (manifest.features.has(feature)) extensions.insert(extension);
  }
  if (manifest.subgroupSize != 0) {
    features.push_back("subgroupSizeControl");
    features.push_back("computeFullSubgroups");
    extensions.insert("VK_EXT_subgroup_size_control");
  }
  json["features"] = features;
  json["extensions"] = extensions;
}

Manifest::Field fieldFrom(const Json& field) {
  return {field["name"], field["type"], field["offset"], field["size"]};
}

Manifest::PushConstant hostValueFrom(const Json& json) {
  uint8_t index = 0;
  while (nameOf(HostValue{index}) != json["name"].get<std::string>()) ++index;
  return {HostValue{index}, json["offset"], json["size"]};
}

Manifest::Binding bindingFrom(const Json& json) {
  const auto kind = std::ranges::find(kBindings, json["name"].get<std::string>()) - kBindings;
  Manifest::Binding binding{static_cast<ImageBinding>(kind), json["binding"]};
  if (const bool isParameter = json.contains("parameter"); json.contains("dimensions")) {
    binding.resource =
        Manifest::Resource{json[isParameter ? "parameter" : "variable"], isParameter,
                           json["offset"], json["dimensions"], json.value("layered", false)};
  }
  return binding;
}

}  // namespace

std::string toJson(const Manifest& manifest) {
  const auto describeValue = [&](const auto& value) { return describeHostValue(manifest, value); };
  Json json{{"format", kFormat},
            {"kernel", manifest.kernel},
            {"addressSize", manifest.addressSize},
            {"math", nameOf(manifest.math)},
            {"parameters", listOf(manifest.parameters, describeField)},
            {"parameterBytes", manifest.parameterBytes},
            {"hostValues", listOf(manifest.hostValues, describeValue)},
            {"pushConstantBytes", manifest.pushConstantBytes}};
  if (manifest.needs(HostValue::Pool))
    json["pool"] = {{"alignment", 256}, {"spareBytes", 32}, {"largestBytes", abi::kLargestPool}};
  json.update(
      {{"variables", listOf(manifest.variables, describeVariable)},
       {"variableBlockBytes", manifest.variableBlockBytes},
       {"variableBlockAlignment", manifest.variableBlockAlignment},
       {"bindings", listOf(manifest.bindings, describeBinding)},
       {"specializationConstants", listOf(manifest.specializationConstants, describeConstant)},
       {"sharedBytes", manifest.sharedBytes},
       {"spilledBytes", manifest.spilledBytes},
       {"subgroupSize", manifest.subgroupSize},
       {"warpSize", manifest.warpSize}});
  addRequirements(manifest, json);
  if (manifest.maxThreads) json["maxThreads"] = *manifest.maxThreads;
  if (manifest.requiredBlock) json["requiredBlock"] = *manifest.requiredBlock;
  if (manifest.blockWidthMultiple != 1) json["blockWidthMultiple"] = manifest.blockWidthMultiple;
  return json.dump(2) + '\n';
}

Manifest manifestFromJson(std::string_view text) {
  const Json json = Json::parse(text);
  Manifest manifest{.kernel = json["kernel"],
                    .addressSize = json["addressSize"],
                    .math = mathModeNamed(json["math"].get<std::string>()).value(),
                    .parameterBytes = json["parameterBytes"],
                    .pushConstantBytes = json["pushConstantBytes"],
                    .variableBlockBytes = json["variableBlockBytes"],
                    .variableBlockAlignment = json["variableBlockAlignment"],
                    .sharedBytes = json["sharedBytes"],
                    .spilledBytes = json["spilledBytes"],
                    .subgroupSize = json["subgroupSize"],
                    .warpSize = json["warpSize"]};
  for (const Json& field : json["parameters"]) manifest.parameters.push_back(fieldFrom(field));
  for (const Json& field : json["variables"]) manifest.variables.push_back({fieldFrom(field)});
  for (const Json& value : json["hostValues"]) {
    if (manifest.hostValues.emplace_back(hostValueFrom(value)).value == HostValue::ImageTable)
      manifest.imageTableBytes = value.value("bufferBytes", kImageTableBytes);
  }
  for (const Json& binding : json["bindings"]) manifest.bindings.push_back(bindingFrom(binding));
  for (const Json& constant : json["specializationConstants"])
    manifest.specializationConstants.push_back(constant["id"]);
  for (const Json& name : json["features"]) {
    if (const auto feature = featureNamed(name.get<std::string>()))
      manifest.features.insert(*feature);
  }
  manifest.blockWidthMultiple = json.value("blockWidthMultiple", 1U);
  if (json.contains("maxThreads")) manifest.maxThreads = json["maxThreads"].get<uint64_t>();
  if (json.contains("requiredBlock"))
    manifest.requiredBlock = json["requiredBlock"].get<std::array<uint64_t, 3>>();
  return manifest;
}

}  // namespace ptxvk
