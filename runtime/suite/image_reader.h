#pragma once

#include "runtime/suite/node.h"
#include "runtime/suite/suite.h"

// The keys that describe elements, images and textures. Each function throws `InputError`.
namespace ptxvk::runtime::suite {

inline const std::vector<std::string_view> kTypeNames{"u8",  "s8",  "u16", "s16",  "u32", "s32",
                                                      "u64", "s64", "f16", "bf16", "f32", "f64"};

/// One of those.
ir::Type typeOf(const Node& node);
/// One to three positive numbers.
Extent extentOf(const Node& node);
TexelFormat formatOf(const Node& object, ir::Type type);
/// With its layers, faces and levels.
Extent extentOfImage(const Node& image, TexelFormat format);
/// Those that "handle" or "handles" name.
std::map<uint32_t, uint32_t> surfacesOf(const Node& image, const Extent& extent);
/// 0 if it asks for none.
uint32_t handleOf(const Node& texture);

/// What a separate sampler has too: the filter, the address modes and the coordinates.
Sampling samplerOf(const Node& node, bool isNormalized = false);
/// `viewed` is the format of the texture's image or buffer.
Sampling samplingOf(const Node& texture, TexelFormat viewed);

}  // namespace ptxvk::runtime::suite
