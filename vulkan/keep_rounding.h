#pragma once

#include "vulkan/compiler.h"

namespace ptxvk::vulkan {

/// Decorates float conversions, `fma`, `NMin` and `NMax` with `NoContraction`. Without it Mesa
/// folds round trips such as u32 to f32 to u32 away.
void keepRounding(Spirv& spirv);

/// Adds the float controls that `source` declares and glslang dropped: it keeps one width of each.
void restoreFloatModes(std::string_view source, Spirv& spirv);

}  // namespace ptxvk::vulkan
