#pragma once

#include <span>

#include "translator/abi/manifest.h"

namespace ptxvk {

/// A header for C and C++ with a kernel's SPIR-V, and structures for its parameters and its push
/// constants. Its names start with `ptx_<module>_<kernel>_`. `module` may be any text.
std::string toCHeader(std::string_view module, const Manifest& manifest,
                      std::span<const uint32_t> spirv);

}  // namespace ptxvk
