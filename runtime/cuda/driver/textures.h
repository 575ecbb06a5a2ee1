#pragma once

#include "runtime/cuda/driver/call.h"
#include "runtime/images/textures.h"

namespace ptxvk::cuda {

/// A CUDA array. It is either a separate array, or one level of a mipmapped array.
struct Array : Object {
  Array3D description{};
  std::shared_ptr<const runtime::Image> image;
  std::optional<uint32_t> level;

  [[nodiscard]] uint64_t surface() const { return image->handle(level.value_or(0)); }
};

struct MipmappedArray : Object {
  Array3D description{};
  std::shared_ptr<const runtime::Image> image;
  /// The handles of the levels that the program has asked for.
  std::map<uint32_t, Handle> levels;
};

struct TextureObject : Object {
  std::unique_ptr<runtime::Texture> texture;
};

/// Throws for a format that is not supported.
runtime::TexelFormat formatOf(Texel texel);

/// The start of a texture in linear memory is a multiple of this.
inline constexpr uintptr_t kTexelAlignment = 16;

std::unique_ptr<runtime::Texture> makeTexture(Call& call, const Resource& resource,
                                              const Sampler& sampler,
                                              const ResourceView* view = nullptr);

}  // namespace ptxvk::cuda
