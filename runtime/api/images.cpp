// Images, textures, and the references that they are bound to.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/api/objects.h"
#include "runtime/core/error.h"
#include "translator/ptx/ir/images.h"

using namespace ptxvk;
using namespace ptxvk::api;
using runtime::InputError;

namespace {

runtime::TexelFormat formatOf(const ptxvk_texels& texels) {
  const std::optional<ir::Type> type = ir::typeNamed(textOf(texels.type, "type"));
  if (!type) throw InputError(fmt::format("'{}' is not a type such as f32", texels.type));
  return {*type, texels.channels};
}

runtime::Extent extentOf(const ptxvk_texels& texels) {
  const auto [width, height, depth] = texels.extent;
  if (width == 0 || (height == 0 && depth != 0))
    throw InputError(fmt::format("{} x {} x {} is not an extent", width, height, depth));
  return {{width, std::max(height, 1U), std::max(depth, 1U)},
          depth != 0    ? 3U
          : height != 0 ? 2U
                        : 1U};
}

runtime::Sampling samplingOf(const ptxvk_sampling* sampling) {
  using enum runtime::AddressMode;
  constexpr runtime::AddressMode kModes[] = {Clamp, Wrap, Mirror, Border};
  if (sampling == nullptr) return {};
  if (sampling->flags >= 2 * PTXVK_SEAMLESS ||
      std::ranges::max(sampling->address_modes) > PTXVK_BORDER)
    throw InputError("the sampling has an unknown flag or address mode");
  const auto [x, y, z] = sampling->address_modes;
  return {.filtersLinearly = (sampling->flags & PTXVK_LINEAR_FILTER) != 0,
          .addressModes = {kModes[x], kModes[y], kModes[z]},
          .hasNormalizedCoordinates = (sampling->flags & PTXVK_NORMALIZED_COORDINATES) != 0,
          .readsNormalized = (sampling->flags & PTXVK_NORMALIZED_READ) != 0,
          .isSrgb = (sampling->flags & PTXVK_SRGB) != 0,
          .isSeamless = (sampling->flags & PTXVK_SEAMLESS) != 0,
          .blendsLevels = (sampling->flags & PTXVK_LINEAR_LEVELS) != 0};
}

runtime::Sampling withView(runtime::Sampling sampling, const ptxvk_view& view) {
  for (const float level : {view.level_bias, view.lowest_level, view.highest_level}) {
    if (!std::isfinite(level))
      throw InputError("the view's bias and its range of levels must be finite");
  }
  sampling.levelBias = view.level_bias;
  sampling.lowestLevel = view.lowest_level;
  sampling.highestLevel = view.highest_level;
  std::memcpy(sampling.border.data(), &view.border, sizeof(view.border));
  sampling.view = {{}, view.first_level, view.levels, view.first_layer, view.layers};
  if (view.type != nullptr || view.channels != 0)
    sampling.view.format = formatOf({view.type, view.channels});
  return sampling;
}

const runtime::Image& imageOf(ptxvk_context* context, ptxvk_handle handle) {
  const auto found = given(context, "context").images.find(handle);
  if (found == context->images.end()) throw InputError(fmt::format("{} is not an image", handle));
  return *found->second;
}

/// One whose texels have `size` bytes.
const runtime::Image& wholeImage(ptxvk_context* context, ptxvk_handle handle, size_t size) {
  const runtime::Image& image = imageOf(context, handle);
  const uint64_t held = image.bytes();
  if (size != held) throw InputError(fmt::format("the image holds {} bytes, not {}", held, size));
  return image;
}

template <typename Viewed>
ptxvk_handle addTexture(ptxvk_context& context, const Viewed& viewed,
                        const runtime::Sampling& sampling) {
  auto texture = std::make_unique<runtime::Texture>(context.runtime.images(), viewed, sampling);
  context.runtime.translation.hasFullTextures |= texture->needsFullReads();
  const ptxvk_handle handle = texture->handle();
  context.textures.emplace(handle, std::move(texture));
  return handle;
}

bool isSurface(const ptxvk_context& context, ptxvk_handle handle) {
  if (context.images.contains(handle)) return true;
  for (const auto& entry : context.images) {
    for (const auto& [level, surface] : entry.second->surfaces()) {
      if (surface == handle) return true;
    }
  }
  return false;
}

bool isSampler(ptxvk_handle handle) {
  for (const ir::SamplerField& field : ir::kSamplerFields) {
    const uint32_t value = field.of(handle);
    if (value >= field.values.size() || field.values[value].empty()) return false;
    handle -= uint64_t{value} << field.shift;
  }
  return handle == 0;
}

}  // namespace

ptxvk_result ptxvk_image_create(ptxvk_context* context, const ptxvk_texels* texels,
                                ptxvk_handle* image) {
  return guarded([&] {
    given(image, "image") = 0;
    require(context, "context");
    require(texels, "texels");
    auto created = std::make_unique<runtime::Image>(context->runtime.images(), formatOf(*texels),
                                                    extentOf(*texels));
    const ptxvk_handle handle = created->handle();
    context->images.emplace(handle, std::move(created));
    *image = handle;
  });
}

ptxvk_result ptxvk_image_create_structured(ptxvk_context* context, const ptxvk_texels* texels,
                                           const ptxvk_structure* structure, ptxvk_handle* image) {
  return guarded([&] {
    given(image, "image") = 0;
    require(context, "context");
    runtime::Extent extent = extentOf(given(texels, "texels"));
    if (structure != nullptr) {
      extent.layers = structure->layers;
      extent.isCube = structure->is_cube != 0;
      extent.levels = std::max(structure->levels, 1U);
    }
    context->images.emplace(
        context->nextImageHandle,
        std::make_unique<runtime::Image>(context->runtime.images(), formatOf(*texels), extent));
    *image = context->nextImageHandle++;
  });
}

ptxvk_result ptxvk_surface_of_image(ptxvk_context* context, ptxvk_handle image, uint32_t level,
                                    ptxvk_handle* surface) {
  return guarded([&] {
    given(surface, "surface") = 0;
    *surface = imageOf(context, image).handle(level);
  });
}

ptxvk_result ptxvk_image_write(ptxvk_context* context, ptxvk_handle image, const void* data,
                               size_t size) {
  return guarded([&] { wholeImage(context, image, size).write(bytesAt(data, size)); });
}

ptxvk_result ptxvk_image_read(ptxvk_context* context, ptxvk_handle image, void* data, size_t size) {
  return guarded([&] {
    require(data, "data");
    std::ranges::copy(wholeImage(context, image, size).read(), static_cast<uint8_t*>(data));
    context->runtime.synchronize();
  });
}

ptxvk_result ptxvk_texture_of_image(ptxvk_context* context, ptxvk_handle image,
                                    const ptxvk_sampling* sampling, ptxvk_handle* texture) {
  return guarded([&] {
    given(texture, "texture") = 0;
    const runtime::Image& viewed = imageOf(context, image);
    *texture = addTexture(*context, viewed, samplingOf(sampling));
  });
}

ptxvk_result ptxvk_texture_of_view(ptxvk_context* context, ptxvk_handle image,
                                   const ptxvk_sampling* sampling, const ptxvk_view* view,
                                   ptxvk_handle* texture) {
  return guarded([&] {
    given(texture, "texture") = 0;
    const runtime::Image& viewed = imageOf(context, image);
    *texture = addTexture(*context, viewed, withView(samplingOf(sampling), given(view, "view")));
  });
}

ptxvk_result ptxvk_texture_of_memory(ptxvk_context* context, ptxvk_pointer start,
                                     const ptxvk_texels* texels, uint32_t pitch,
                                     const ptxvk_sampling* sampling, ptxvk_handle* texture) {
  return guarded([&] {
    given(texture, "texture") = 0;
    const Place place = placeOf(given(context, "context"), start, 0);
    const runtime::LinearTexels viewed{place.memory, place.offset,
                                       formatOf(given(texels, "texels")), extentOf(*texels), pitch};
    if (viewed.extent.dimensions == 3)
      throw InputError("a texture over memory cannot have a depth");
    *texture = addTexture(*context, viewed, samplingOf(sampling));
  });
}

ptxvk_result ptxvk_sampler(const ptxvk_sampling* sampling, ptxvk_handle* sampler) {
  return guarded([&] {
    given(sampler, "sampler") = 0;
    *sampler = samplingOf(sampling).asSeparateSampler();
  });
}

ptxvk_result ptxvk_release(ptxvk_context* context, ptxvk_handle handle) {
  return guarded([&] {
    require(context, "context");
    if (context->images.erase(handle) + context->textures.erase(handle) == 0 && handle != 0)
      throw InputError(fmt::format("{} is neither an image nor a texture", handle));
  });
}

ptxvk_result ptxvk_bind(ptxvk_module* module, const char* reference, ptxvk_handle handle) {
  return guarded([&] {
    runtime::Module& part =
        partWithVariable(given(module, "module"), textOf(reference, "reference"));
    const ir::Type type = part.variable(reference).type;
    if (type == ir::Type::SurfRef && module->context.images.contains(handle))
      handle = module->context.images.at(handle)->handle();
    const bool fits = (type == ir::Type::TexRef && module->context.textures.contains(handle)) ||
                      (type == ir::Type::SurfRef && isSurface(module->context, handle)) ||
                      (type == ir::Type::SamplerRef && isSampler(handle));
    if (!fits) {
      throw InputError(
          fmt::format("cannot bind the .{} '{}' to {}; a .texref takes a texture, a .surfref an "
                      "image or a surface, and a .samplerref a sampler",
                      ir::nameOf(type), reference, handle));
    }
    part.writeVariable(reference, runtime::lowBytes(handle, sizeof(handle)));
  });
}
