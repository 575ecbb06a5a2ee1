#include "runtime/suite/image_reader.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "runtime/core/error.h"

namespace ptxvk::runtime::suite {
namespace {

using ir::Type;

constexpr uint64_t kLargestHandle = 4095;

uint32_t wordOr(const Node& object, const std::string& key, uint32_t fallback, uint32_t least = 0,
                uint64_t most = UINT32_MAX) {
  const std::optional<Node> node = object.find(key);
  return node ? static_cast<uint32_t>(node->integer(least, most)) : fallback;
}

bool isSet(const Node& object, const std::string& key) {
  return object.find(key) && object[key].flag();
}

/// Whether a key has the second of its two values.
bool chooses(const Node& object, const std::string& key, std::string_view usual,
             std::string_view other) {
  return object.find(key) && object[key].choice({usual, other}) == 1;
}

float levelOr(const Node& object, const std::string& key, float fallback) {
  if (!object.find(key)) return fallback;
  const double level = object[key].number();
  if (std::abs(level) > kPastAllLevels)
    object[key].fail(fmt::format("must be from -{0} to {0}", kPastAllLevels));
  return static_cast<float>(level);
}

ImageView viewOf(const Node& node, TexelFormat viewed) {
  node.expectKeys({"type", "channels", "firstLevel", "levels", "firstLayer", "layers"});
  ImageView view{.firstLevel = wordOr(node, "firstLevel", 0),
                 .levels = wordOr(node, "levels", 0, 1),
                 .firstLayer = wordOr(node, "firstLayer", 0),
                 .layers = wordOr(node, "layers", 0, 1)};
  if (node.find("type") || node.find("channels"))
    view.format = formatOf(node, node.find("type") ? typeOf(node["type"]) : viewed.type);
  return view;
}

/// Numbers of the type that a read returns, or under "borderBits" their bits.
void readBorder(const Node& texture, Type texel, Sampling& sampling) {
  const bool isBits = texture.find("borderBits").has_value();
  const std::optional<Node> border = texture.find(isBits ? "borderBits" : "border");
  if (!border) return;
  if (border->items().size() != sampling.border.size()) border->fail("must have four numbers");
  const bool isReal = ir::isFloat(texel) || (sampling.readsNormalized && ir::widthOf(texel) < 32);
  const Type type = isBits   ? Type::U32
                    : isReal ? Type::F32
                             : ir::integerType(ir::kindOf(texel), 32);
  Bytes bytes;
  for (const Node& item : border->items()) item.appendAs(type, bytes);
  std::memcpy(sampling.border.data(), bytes.data(), bytes.size());
}

}  // namespace

Type typeOf(const Node& node) { return *ir::typeNamed(kTypeNames[node.choice(kTypeNames)]); }

Extent extentOf(const Node& node) {
  const std::vector<Node> items = node.items();
  if (items.empty() || items.size() > 3) node.fail("must have one to three numbers");
  Extent extent{.dimensions = static_cast<uint32_t>(items.size())};
  for (size_t i = 0; i < items.size(); ++i)
    extent.size[i] = static_cast<uint32_t>(items[i].integer(1, UINT32_MAX));
  return extent;
}

TexelFormat formatOf(const Node& object, Type type) {
  const uint32_t channels = wordOr(object, "channels", 1);
  if (channels != 1 && channels != 2 && channels != 4) object["channels"].fail("must be 1, 2 or 4");
  if (ir::widthOf(type) == 64 || type == Type::BF16)
    object.fail(fmt::format("texels cannot be {}", ir::nameOf(type)));
  return {type, channels};
}

Extent extentOfImage(const Node& image, TexelFormat format) {
  Extent extent = extentOf(image["size"]);
  extent.layers = wordOr(image, "layers", 0, 1);
  extent.isCube = isSet(image, "cube");
  extent.levels = wordOr(image, "levels", 1, 1);
  try {
    extent.check();
  } catch (const KernelError& error) {
    image.fail(error.what());
  }
  // The first level is checked a side at a time, so that no product overflows.
  uint64_t bytes = format.bytes();
  for (const uint32_t length : extent.sizeOfLevel(0))
    bytes = std::min<uint64_t>(bytes * length, uint64_t{1} << 32);
  if (bytes > UINT32_MAX || extent.texels() * format.bytes() > UINT32_MAX)
    image["size"].fail("gives an image of 4 GiB or more");
  return extent;
}

uint32_t handleOf(const Node& texture) { return wordOr(texture, "handle", 0, 0, kLargestHandle); }

std::map<uint32_t, uint32_t> surfacesOf(const Node& image, const Extent& extent) {
  std::map<uint32_t, uint32_t> surfaces;
  if (const uint32_t handle = handleOf(image); handle != 0) surfaces[0] = handle;
  if (!image.find("handles")) return surfaces;
  const std::vector<Node> handles = image["handles"].items();
  if (handles.size() > extent.levels) image["handles"].fail("has more than one for each level");
  for (uint32_t level = 0; level < handles.size(); ++level) {
    if (const uint64_t handle = handles[level].integer(0, kLargestHandle); handle != 0)
      surfaces[level] = static_cast<uint32_t>(handle);
  }
  return surfaces;
}

Sampling samplerOf(const Node& node, bool isNormalized) {
  constexpr AddressMode kModes[] = {AddressMode::Clamp, AddressMode::Wrap, AddressMode::Mirror,
                                    AddressMode::Border};
  Sampling result{.filtersLinearly = chooses(node, "filter", "point", "linear"),
                  .hasNormalizedCoordinates =
                      node.find("normalized") ? node["normalized"].flag() : isNormalized};
  if (auto modes = node.find("address")) {
    const std::vector<Node> axes = modes->isList() ? modes->items() : std::vector(3, *modes);
    if (axes.size() != 3) modes->fail("must be one mode, or a list of three");
    for (size_t axis = 0; axis < 3; ++axis)
      result.addressModes[axis] = kModes[axes[axis].choice({"clamp", "wrap", "mirror", "border"})];
  }
  return result;
}

Sampling samplingOf(const Node& texture, TexelFormat viewed) {
  Sampling result = samplerOf(texture);
  result.readsNormalized = chooses(texture, "read", "element", "normalized");
  result.isSrgb = isSet(texture, "srgb");
  result.isSeamless = isSet(texture, "seamless");
  result.blendsLevels = chooses(texture, "levelFilter", "point", "linear");
  result.levelBias = levelOr(texture, "levelBias", result.levelBias);
  result.lowestLevel = levelOr(texture, "lowestLevel", result.lowestLevel);
  result.highestLevel = levelOr(texture, "highestLevel", result.highestLevel);
  if (const std::optional<Node> view = texture.find("view")) result.view = viewOf(*view, viewed);
  readBorder(texture, result.view.format.value_or(viewed).type, result);
  return result;
}

}  // namespace ptxvk::runtime::suite
