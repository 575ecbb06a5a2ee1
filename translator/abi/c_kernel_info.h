#pragma once

#include "translator/abi/manifest.h"

namespace ptxvk {

/// The manifest as C: `<symbol>_info`, of the type in `shaders/launch.h`, and the arrays that it
/// points to. It must follow the definition of `<symbol>_spirv`.
std::string defineKernelInfo(const std::string& symbol, const Manifest& manifest);

}  // namespace ptxvk
