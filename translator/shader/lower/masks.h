#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Makes every invocation reach each operation that needs all of them.
///
/// Those are the block's barriers. Where a branch or loop around one may go different ways, it
/// becomes a mask: all invocations walk through it, and only the code between the barriers is
/// guarded. Everything else, warp operations included, stays in its real branch.
///
/// Where subgroups are narrower than a warp, warp operations need all invocations too, and each
/// invocation carries several threads. The code between those operations is then repeated for each.
///
/// Needs: `lowerSpecials` and `lowerReductions`.
/// Leaves: no `FoldIndex`. A `Ballot`, `Shuffle` or `BarrierCount` has an operand for each folded
/// thread.
void maskControlFlow(Module& module, const Target& target);

}  // namespace ptxvk::shader
