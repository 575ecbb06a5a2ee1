#pragma once

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Gives every memory access a state space. A generic pointer is a global address, unless it lies
/// in the window for shared or local memory. Where inference leaves several spaces, the access
/// becomes one for each, under a test of its window.
///
/// Needs: `spillAddressedParameters`.
/// Leaves: no generic access, no `isspacep`, and `cvta` only for the constant space.
void resolveAddressSpaces(ir::Module& module);

}  // namespace ptxvk::passes
