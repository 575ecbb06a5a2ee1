#pragma once

namespace ptxvk::ir {
class Builder;
struct Instruction;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Whether a program may count on the lanes of a warp making this access in lockstep: a volatile
/// one, or any shared one before sm_70.
bool isWarpSynchronous(const ir::Module& module, const ir::Instruction& instruction);

/// Emits a `bar.warp.sync` for whichever lanes are there.
void keepLanesInStep(ir::Builder& builder, bool ordersOnlyShared);

/// Makes lockstep explicit, with `bar.warp.sync` between such accesses where they may conflict.
///
/// Needs: `inlineSynchronizingCalls`.
void synchronizeWarps(ir::Module& module);

/// Programs that work a warp at a time let all its lanes read a word and then one lane change it,
/// with nothing between. A real warp reads at once, but folded lanes take turns. So in a kernel
/// with warp operations, this puts `bar.warp.sync` between such a read and such a write.
///
/// Needs: `inlineSynchronizingCalls`.
void synchronizeBroadcasts(ir::Module& module);

}  // namespace ptxvk::passes
