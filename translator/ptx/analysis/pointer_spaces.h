#pragma once

#include <vector>

#include "translator/ptx/ir/modifiers.h"

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::analysis {

/// For each function and register, the spaces that it may point to as a generic address: some of
/// global, shared and local. The generic address of a constant is a global one.
using PointerSpaces = std::vector<std::vector<ir::SpaceSet>>;

/// Follows pointers from each `cvta` through arithmetic and calls. One loaded from memory may be
/// global, or of any space whose pointers the module stores.
PointerSpaces inferPointerSpaces(const ir::Module& module);

}  // namespace ptxvk::analysis
