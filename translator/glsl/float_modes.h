#pragma once

#include <string>

#include "translator/shader/ir/module.h"

namespace ptxvk::glsl {

using shader::Subnormals;

/// The float controls to ask for at a width of 16, 32 or 64: those that the target has, of keeping
/// signed zeros, infinities and NaNs, of rounding to even, and of treating subnormals so.
FeatureSet floatModesFor(const Target& target, uint32_t width,
                         Subnormals subnormals = Subnormals::Kept);

/// Their declarations, which need `GL_EXT_spirv_intrinsics`.
std::string executionModes(const FeatureSet& modes);

}  // namespace ptxvk::glsl
