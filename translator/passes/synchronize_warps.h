#pragma once

namespace ptxvk::ir {
struct Instruction;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Whether a program may count on the lanes of a warp making this access in lockstep: a volatile
/// one, or any shared one before sm_70.
bool isWarpSynchronous(const ir::Module& module, const ir::Instruction& instruction);

/// Makes lockstep explicit, with `bar.warp.sync` between such accesses where they may conflict.
///
/// Needs: `inlineSynchronizingCalls`.
void synchronizeWarps(ir::Module& module);

}  // namespace ptxvk::passes
