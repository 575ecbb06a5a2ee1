// Images, textures, and the references that they are bound to.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/api/objects.h"
#include "runtime/core/error.h"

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
  if (sampling->flags >= 2 * PTXVK_NORMALIZED_READ ||
      std::ranges::max(sampling->address_modes) > PTXVK_BORDER)
    throw InputError("the sampling has an unknown flag or address mode");
  const auto [x, y, z] = sampling->address_modes;
  return {.filtersLinearly = (sampling->flags & PTXVK_LINEAR_FILTER) != 0,
          .addressModes = {kModes[x], kModes[y], kModes[z]},
          .hasNormalizedCoordinates = (sampling->flags & PTXVK_NORMALIZED_COORDINATES) != 0,
          .readsNormalized = (sampling->flags & PTXVK_NORMALIZED_READ) != 0};
}

const runtime::Image& imageOf(ptxvk_context* context, ptxvk_handle handle) {
  const auto found = given(context, "context").images.find(handle);
  if (found == context->images.end()) throw InputError(fmt::format("{} is not an image", handle));
  return *found->second;
}

/// One whose texels have `size` bytes.
const runtime::Image& wholeImage(ptxvk_context* context, ptxvk_handle handle, size_t size) {
  const runtime::Image& image = imageOf(context, handle);
  const auto [width, height, depth] = image.extent().size;
  const uint64_t held = uint64_t{image.format().bytes()} * width * height * depth;
  if (size != held) throw InputError(fmt::format("the image holds {} bytes, not {}", held, size));
  return image;
}

template <typename Resource, typename... Arguments>
ptxvk_handle create(ptxvk_context& context,
                    std::map<ptxvk_handle, std::unique_ptr<Resource>>& owned,
                    const Arguments&... arguments) {
  auto resource = std::make_unique<Resource>(context.runtime.images(), arguments...);
  const ptxvk_handle handle = resource->handle();
  owned.emplace(handle, std::move(resource));
  return handle;
}

}  // namespace

ptxvk_result ptxvk_image_create(ptxvk_context* context, const ptxvk_texels* texels,
                                ptxvk_handle* image) {
  return guarded([&] {
    given(image, "image") = 0;
    require(context, "context");
    require(texels, "texels");
    *image = create(*context, context->images, formatOf(*texels), extentOf(*texels));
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
    *texture = create(*context, context->textures, viewed, samplingOf(sampling));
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
    *texture = create(*context, context->textures, viewed, samplingOf(sampling));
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
    const bool fits = (type == ir::Type::TexRef && module->context.textures.contains(handle)) ||
                      (type == ir::Type::SurfRef && module->context.images.contains(handle));
    if (!fits) {
      throw InputError(fmt::format(
          "cannot bind the .{} '{}' to {}; a .texref takes a texture, and a .surfref an image",
          ir::nameOf(type), reference, handle));
    }
    part.writeVariable(reference, runtime::lowBytes(handle, sizeof(handle)));
  });
}
