#pragma once

#include "vulkan/compiler.h"

namespace ptxvk::vulkan {

/// Decorates all float arithmetic with `NoContraction`. Unlike `precise`, this reaches `fma`,
/// `NMin`, `NMax` and conversions, whose round trips Mesa would otherwise fold away.
void keepRounding(Spirv& spirv);

/// Adds the float controls that `source` declares and glslang dropped: it keeps one width of each.
void restoreFloatModes(std::string_view source, Spirv& spirv);

}  // namespace ptxvk::vulkan
