#pragma once

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// What becomes of an access for which inference leaves several spaces.
enum class Ambiguous : bool {
  Annotated,  ///< It stays generic, and lists them in `possibleSpaces`.
  Expanded,   ///< It becomes one for each, under a test of its window.
};

/// Infers the state space of generic accesses. A generic pointer is a global address, unless it
/// lies in the window for shared or local memory.
///
/// Needs: `spillAddressedParameters`.
/// Leaves: no `isspacep`, and `cvta` only for the constant space.
void resolveAddressSpaces(ir::Module& module, Ambiguous ambiguous);

}  // namespace ptxvk::passes
