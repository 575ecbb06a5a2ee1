#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ptxvk::vulkan {

using Spirv = std::vector<uint32_t>;

/// Whether the driver is told to keep the rounding of every conversion and fused multiply-add.
/// GLSL's `precise` does not reach those.
enum class Rounding : uint8_t { Kept, Loose };

/// Compiles a compute shader for Vulkan 1.2. Needs no device, and threads may call it at once.
/// Throws if the text is wrong, or the result is when validation is requested.
Spirv compileGlsl(const std::string& source, Rounding rounding);

/// Differs between any two versions of glslang.
std::string compilerVersion();

}  // namespace ptxvk::vulkan
