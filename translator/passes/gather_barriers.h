#pragma once

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Makes barriers right where threads may wait at different ones, or at the same one in different
/// iterations. Every barrier of such a kernel becomes a jump to a single one, after which each
/// thread resumes where it stopped. A kernel whose threads agree on their barriers, apart from
/// those that simply exit, keeps its control flow.
///
/// Needs: `inlineSynchronizingCalls`.
/// Leaves: no collective instruction has a guard.
void gatherDivergentBarriers(ir::Module& module);

}  // namespace ptxvk::passes
