#pragma once

#include <cstdint>

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Merges each cycle of calls into one function that jumps, with its frames on a stack of
/// `stackBytes` in local memory. A thread that overflows it reports a fault and returns.
///
/// Needs: `promoteParameters` and `resolveAddressSpaces`.
/// Leaves: each function comes before those it calls.
void removeRecursion(ir::Module& module, uint32_t stackBytes);

}  // namespace ptxvk::passes
