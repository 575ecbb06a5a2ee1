#pragma once

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Moves the `.param` variables of calls into registers.
///
/// Needs: `spillAddressedParameters`.
/// Leaves: all calls pass registers, and only a kernel's own parameters are `.param`.
void promoteParameters(ir::Module& module);

}  // namespace ptxvk::passes
