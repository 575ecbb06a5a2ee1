#include "runtime/capture/capture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/compile/cache.h"
#include "runtime/core/error.h"
#include "runtime/files/output_files.h"

namespace ptxvk::runtime::suite {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kSuite = "suite.json";
constexpr const char* kLog = "cases.jsonl";
constexpr const char* kUnfinished = "unfinished.json";
/// A value with more bytes than this is stored in a file, instead of in the JSON.
constexpr size_t kLongestInline = 256;

Json sizeOf(const Extent& extent) {
  return std::vector(extent.size.begin(), extent.size.begin() + extent.dimensions);
}

Json describeImage(const Image& image) {
  const Extent& extent = image.extent;
  Json json{{"type", ir::nameOf(image.format.type)},
            {"channels", image.format.channels},
            {"size", sizeOf(extent)}};
  if (extent.layers != 0) json["layers"] = extent.layers;
  if (extent.isCube) json["cube"] = true;
  std::vector<uint32_t> handles(extent.levels);
  for (const auto& [level, handle] : image.surfaces) handles.at(level) = handle;
  json.update(extent.levels > 1 ? Json{{"levels", extent.levels}, {"handles", handles}}
                                : Json{{"handle", handles[0]}});
  return json;
}

/// Adds the settings that are not the default.
void addRareSettings(const Sampling& sampling, Json& json) {
  const Sampling usual;
  if (sampling.isSrgb) json["srgb"] = true;
  if (sampling.isSeamless) json["seamless"] = true;
  if (sampling.border != usual.border) json["borderBits"] = sampling.border;
  if (sampling.blendsLevels) json["levelFilter"] = "linear";
  if (sampling.levelBias != usual.levelBias) json["levelBias"] = sampling.levelBias;
  if (sampling.lowestLevel != usual.lowestLevel) json["lowestLevel"] = sampling.lowestLevel;
  if (sampling.highestLevel != usual.highestLevel) json["highestLevel"] = sampling.highestLevel;
  const ImageView& view = sampling.view;
  if (view.format)
    json["view"] = {{"type", ir::nameOf(view.format->type)}, {"channels", view.format->channels}};
  for (const auto& [key, number] : {std::pair{"firstLevel", view.firstLevel},
                                    {"levels", view.levels},
                                    {"firstLayer", view.firstLayer},
                                    {"layers", view.layers}}) {
    if (number != 0) json["view"][key] = number;
  }
}

Json describeTexture(const Texture& texture) {
  constexpr const char* kModes[] = {"wrap", "mirror", "clamp", "", "border"};
  const Sampling& sampling = texture.sampling;
  Json json{{texture.viewsImage ? "image" : "buffer", texture.source},
            {"handle", texture.handle},
            {"filter", sampling.filtersLinearly ? "linear" : "point"},
            {"normalized", sampling.hasNormalizedCoordinates},
            {"read", sampling.readsNormalized ? "normalized" : "element"}};
  for (const AddressMode mode : sampling.addressModes)
    json["address"].push_back(kModes[static_cast<size_t>(mode)]);
  addRareSettings(sampling, json);
  if (texture.viewsImage) return json;
  json.update({{"offset", texture.offset},
               {"type", ir::nameOf(texture.format.type)},
               {"channels", texture.format.channels},
               {"size", sizeOf(texture.extent)}});
  if (texture.pitch != 0) json["pitch"] = texture.pitch;
  return json;
}

}  // namespace

void Capture::requireUnused(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (!exists(folder / kSuite, ignored) && !exists(folder / kLog, ignored)) return;
  throw InputError(fmt::format("{} holds a suite already; remove it, or capture to another folder",
                               folder.string()));
}

Capture::Capture(std::filesystem::path folder) : folder_(std::move(folder)) {
  requireUnused(folder_);
  writeFile(folder_ / kLog, "");
  writeFile(folder_ / kSuite,
            Json{{"format", 1}, {"cases", Json::array()}, {"log", kLog}}.dump() + '\n');
}

std::string Capture::store(std::span<const uint8_t> bytes, std::string_view extension) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::string name = fmt::format("data/{}{}", digestOf({text}), extension);
  if (!stored_.contains(name)) writeFile(folder_ / name, text);
  stored_.insert(name);
  return name;
}

Json Capture::withContents(Json object, const Bytes& bytes) {
  if (bytes.empty() || std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0) {
    object["fill"] = bytes.empty() ? 0 : bytes[0];
  } else {
    object["file"] = store(bytes, ".bin");
  }
  return object;
}

Json Capture::describe(const Value& literal) {
  if (literal.bytes.size() > kLongestInline) return {{"file", store(literal.bytes, ".bin")}};
  return {{"bytes", fmt::format("{:02x}", fmt::join(literal.bytes, ""))}};
}

Json Capture::describe(const Launch& launch) {
  Json json{{"kernel", launch.kernel},
            {"grid", launch.shape.grid},
            {"block", launch.shape.block},
            {"shared", launch.shape.dynamicSharedBytes}};
  if (launch.shape.isCooperative) json["cooperative"] = true;
  for (const Value& argument : launch.arguments) json["args"].push_back(describe(argument));
  return json;
}

Json Capture::describe(const Expectation& result) {
  Json json{{result.isVariable ? "global" : result.isImage ? "image" : "buffer", result.name}};
  if (!result.reference) return json;
  const Bytes& bytes = result.reference->first;
  if (result.isVariable)
    json.update(
        {{"type", ir::nameOf(result.type)}, {"count", bytes.size() / ir::sizeOf(result.type)}});
  return withContents(std::move(json), bytes);
}

Json Capture::describe(const Case& testCase, std::string_view module) {
  Json json{{"name", testCase.name},
            {"module", store(bytesOf(std::span(module)), ".ptx")},
            {"expect", Json::array()}};
  for (const Launch& launch : testCase.launches) json["launches"].push_back(describe(launch));
  for (const Expectation& result : testCase.expectations)
    json["expect"].push_back(describe(result));
  for (const auto& [name, value] : testCase.globals) json["globals"][name] = describe(value);
  for (const auto& [name, buffer] : testCase.buffers) {
    Json& entry = json["buffers"][name] =
        withContents({{"type", ir::nameOf(buffer.type)},
                      {"count", buffer.contents.size / ir::sizeOf(buffer.type)}},
                     buffer.contents.first);
    if (buffer.address) entry["address"] = *buffer.address;
  }
  for (const auto& [name, image] : testCase.images)
    json["images"][name] = withContents(describeImage(image), image.contents.first);
  for (const auto& [name, texture] : testCase.textures)
    json["textures"][name] = describeTexture(texture);
  return json;
}

void Capture::begin(const Case& testCase, std::string_view module) {
  writeFile(
      folder_ / kUnfinished,
      Json{{"format", 1}, {"cases", Json::array({describe(testCase, module)})}}.dump() + '\n');
}

void Capture::add(const Case& testCase, std::string_view module) {
  const Json json = describe(testCase, module);
  // The log is written last, so that it never names a data file that is incomplete.
  std::ofstream log(folder_ / kLog, std::ios::binary | std::ios::app);
  log << json.dump() << '\n';
  log.close();
  if (!log)
    throw InputError(
        fmt::format("cannot write {}: {}", (folder_ / kLog).string(), std::strerror(errno)));
  std::error_code ignored;
  std::filesystem::remove(folder_ / kUnfinished, ignored);
}

std::string caseNameFor(uint64_t number, std::string kernel) {
  constexpr size_t kLongest = 100;
  std::ranges::replace_if(
      kernel, [](char c) { return c == '$' || c == '%'; }, '_');
  return fmt::format("{:06}-{}", number, kernel.substr(0, kLongest));
}

ir::Type guessType(std::span<const uint8_t> bytes) {
  if (bytes.size() % 4 != 0) return ir::Type::U8;
  // Read as floats, counters and indices have an exponent of 0 or all ones, and hashes have random
  // exponents. Real floats mostly have exponents in this range.
  constexpr uint32_t kLeastExponent = 127 - 48;
  constexpr uint32_t kGreatestExponent = 127 + 48;
  size_t floats = 0;
  size_t others = 0;
  for (size_t at = 0; at < bytes.size(); at += 4) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[at], 4);
    const uint32_t exponent = word >> 23 & 0xff;
    if (word != 0)
      ++(exponent >= kLeastExponent && exponent <= kGreatestExponent ? floats : others);
  }
  return floats > 2 * others ? ir::Type::F32 : ir::Type::U32;
}

}  // namespace ptxvk::runtime::suite
