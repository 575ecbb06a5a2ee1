#pragma once

#include <span>

#include "translator/abi/manifest.h"

namespace ptxvk {

/// A header for C and C++ with all that a launch needs. The kernel's names in it are `symbol`, an
/// identifier, and a suffix. No suffix ends with another, so two symbols never give one name.
std::string toCHeader(const std::string& symbol, const Manifest& manifest,
                      std::span<const uint32_t> spirv);

}  // namespace ptxvk
