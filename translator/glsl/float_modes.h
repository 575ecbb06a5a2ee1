#pragma once

#include <string>

#include "translator/target/target.h"

namespace ptxvk::glsl {

enum class Subnormals : uint8_t { Kept, Flushed };

/// The float controls to ask for at a width of 16, 32 or 64: those that the target has, of keeping
/// signed zeros, infinities and NaNs, of rounding to even, and of treating subnormals so.
FeatureSet floatModesFor(const Target& target, uint32_t width,
                         Subnormals subnormals = Subnormals::Kept);

/// Their declarations, which need `GL_EXT_spirv_intrinsics`.
std::string executionModes(const FeatureSet& modes);

}  // namespace ptxvk::glsl
