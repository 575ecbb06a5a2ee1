#pragma once

#include <optional>
#include <vector>

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// The offsets of the 64-bit arguments from which a kernel computes its global addresses. Nothing
/// if a pointer may come from elsewhere, as from memory, or cannot be told from an index, as with
/// 32 bits.
std::optional<std::vector<uint32_t>> findPointerArguments(const Module& module);

}  // namespace ptxvk::shader
