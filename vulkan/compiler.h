#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ptxvk::vulkan {

using Spirv = std::vector<uint32_t>;

struct CompileOptions {
  /// Tell the driver to keep the rounding of every float operation, `precise` or not.
  bool keepsRounding = true;
  /// See hide_wide_bits.h.
  bool hidesWideBits = false;
};

/// Compiles a compute shader for Vulkan 1.2. Needs no device, and threads may call it at once.
/// Throws if the text is wrong, or the result is when validation is requested.
Spirv compileGlsl(const std::string& source, const CompileOptions& options = {});

/// Differs between any two versions of glslang.
std::string compilerVersion();

}  // namespace ptxvk::vulkan
