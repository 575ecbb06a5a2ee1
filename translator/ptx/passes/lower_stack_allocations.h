#pragma once

#include <cstdint>

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Serves `alloca` from an array of `stackBytes` in local memory. A function gives back what it
/// took when it returns. A thread that takes too much reports a fault.
///
/// Needs: the first function is the kernel.
/// Leaves: no instruction of the `Stack` family.
void lowerStackAllocations(ir::Module& module, uint32_t stackBytes);

}  // namespace ptxvk::passes
