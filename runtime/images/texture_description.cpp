#include "runtime/images/texture_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "runtime/core/error.h"
#include "translator/ptx/ir/images.h"

namespace ptxvk::runtime {
namespace {

constexpr uint32_t kMostLayers = 65536;

/// Returns how many of an image's `whole` levels or layers a view covers. Throws if it covers any
/// that do not exist.
uint32_t countIn(uint32_t whole, uint32_t first, uint32_t count, std::string_view what) {
  if (first >= whole || count > whole - first)
    throw KernelError(
        fmt::format("the view leaves the image's {}, of which it has {}", what, whole));
  return count == 0 ? whole - first : count;
}

}  // namespace

std::array<uint32_t, 3> Extent::sizeOfLevel(uint32_t level) const {
  const auto halved = [&](size_t axis) {
    return std::max(size[axis] >> level, std::min(size[axis], 1U));
  };
  return {halved(0), halved(1), hasSlices() ? std::max(layers, 1U) * facesPerLayer() : halved(2)};
}

uint64_t Extent::texelsBefore(uint32_t level) const {
  uint64_t count = 0;
  for (uint32_t earlier = 0; earlier < level; ++earlier) {
    const auto [width, height, depth] = sizeOfLevel(earlier);
    count += uint64_t{width} * height * depth;
  }
  return count;
}

uint32_t Extent::mostLevels() const {
  return static_cast<uint32_t>(std::bit_width(std::ranges::max(size)));
}

void Extent::check() const {
  if (hasSlices() && dimensions == 3)
    throw KernelError("an image with a depth cannot have layers or faces");
  if (isCube && (dimensions != 2 || size[0] != size[1]))
    throw KernelError("the faces of a cube must be square");
  if (layers > kMostLayers)
    throw KernelError(fmt::format("an image cannot have {} layers", layers));
  if (levels == 0 || levels > mostLevels())
    throw KernelError(
        fmt::format("an image of this size can have 1 to {} levels, not {}", mostLevels(), levels));
}

TexelFormat ImageView::of(TexelFormat whole) const {
  if (format && format->bytes() != whole.bytes())
    throw KernelError(fmt::format("the view has texels of {} bytes, and its image of {}",
                                  format->bytes(), whole.bytes()));
  return format.value_or(whole);
}

Extent ImageView::of(const Extent& whole) const {
  Extent seen = whole;
  seen.levels = countIn(whole.levels, firstLevel, levels, "levels");
  const uint32_t layerCount = countIn(std::max(whole.layers, 1U), firstLayer, layers, "layers");
  if (whole.layers != 0) seen.layers = layerCount;
  std::copy_n(whole.sizeOfLevel(firstLevel).begin(), whole.dimensions, seen.size.begin());
  return seen;
}

uint64_t Sampling::asSeparateSampler() const {
  // In the order of the fields.
  const uint32_t values[] = {static_cast<uint32_t>(addressModes[0]),
                             static_cast<uint32_t>(addressModes[1]),
                             static_cast<uint32_t>(addressModes[2]), filtersLinearly ? 1U : 0U,
                             hasNormalizedCoordinates ? 0U : 1U};
  uint64_t bits = 0;
  for (size_t i = 0; i < std::size(values); ++i)
    bits |= uint64_t{values[i]} << ir::kSamplerFields[i].shift;
  return bits;
}

}  // namespace ptxvk::runtime
