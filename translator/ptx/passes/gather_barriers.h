#pragma once

#include <cstdint>
#include <span>

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Makes barriers right where threads may wait at different ones, or at the same one in different
/// iterations. Every barrier of such a kernel becomes a jump to one meeting of the whole block,
/// after which each thread resumes where it stopped. With thread counts or `bar.arrive`, the
/// meeting counts arrivals at each barrier and resumes only the warps that are released.
///
/// A kernel whose threads agree on their barriers, apart from those that simply exit, keeps its
/// control flow.
///
/// In each of the empty blocks `yields`, a warp comes to the meeting without arriving at a barrier,
/// so that the others get a turn.
///
/// Needs: `scheduleLanes`.
/// Leaves: every barrier is for the whole block.
void gatherDivergentBarriers(ir::Module& module, std::span<const uint32_t> yields);

}  // namespace ptxvk::passes
