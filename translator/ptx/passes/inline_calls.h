#pragma once

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Inlines the functions that synchronize or end the thread, which GLSL can only do in step with
/// the kernel's own control flow. It also shortens very long chains of calls. The others stay
/// functions.
///
/// Needs: `removeRecursion`.
/// Leaves: only the kernel synchronizes or exits. Inlined functions have no blocks.
void inlineSynchronizingCalls(ir::Module& module);

}  // namespace ptxvk::passes
