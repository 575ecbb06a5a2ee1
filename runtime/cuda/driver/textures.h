#pragma once

#include "runtime/cuda/driver/call.h"
#include "runtime/images/textures.h"

namespace ptxvk::cuda {

struct Array : Object {
  Array(runtime::ImageTable& table, const Array3D& wanted);

  Array3D description;
  runtime::Image image;
};

struct TextureObject : Object {
  std::unique_ptr<runtime::Texture> texture;
};

/// Throws for a format that is not supported.
runtime::TexelFormat formatOf(Texel texel);

/// The start of a texture in linear memory is a multiple of this.
inline constexpr uintptr_t kTexelAlignment = 16;

std::unique_ptr<runtime::Texture> makeTexture(Call& call, const Resource& resource,
                                              const Sampler& sampler);

}  // namespace ptxvk::cuda
