#include "translator/abi/manifest_json.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "translator/abi/host_needs.h"
#include "translator/abi/windows.h"

namespace ptxvk {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr const char* kDescriptorTypes[] = {"sampledImage", "combinedImageSampler", "storageImage"};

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
  if (const uint32_t bytes = bufferBytesOf(manifest, constant.value)) json["bufferBytes"] = bytes;
  return json;
}

Json describeBinding(const Manifest::Binding& binding) {
  const auto kind = static_cast<size_t>(binding.kind);
  Json json{{"name", nameOf(binding.kind)},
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
  return {{"name", nameOf(constant)}, {"id", static_cast<size_t>(constant)}};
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
  uint8_t kind = 0;
  while (nameOf(ImageBinding{kind}) != json["name"].get<std::string>()) ++kind;
  Manifest::Binding binding{ImageBinding{kind}, json["binding"]};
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
    json["pool"] = {{"alignment", kPoolAlignment},
                    {"spareBytes", kPoolSpareBytes},
                    {"largestBytes", abi::kLargestPool}};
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
  const DeviceNeeds needs = deviceNeedsOf(manifest);
  json["features"] = needs.features;
  json["extensions"] = needs.extensions;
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
