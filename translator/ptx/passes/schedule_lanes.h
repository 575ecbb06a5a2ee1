#pragma once

#include <vector>

#include "translator/ptx/ir/instruction.h"

namespace ptxvk {
struct Target;
struct TranslationOptions;
}  // namespace ptxvk

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

struct Schedule {
  /// Empty blocks, in each of which a whole warp must let the other warps run.
  std::vector<ir::BlockId> yields;
  /// The result is right only for blocks whose width is a multiple of 32.
  bool needsWholeWarpsInRows = false;
};

/// Lets threads wait for each other: by spinning on memory, and from sm_70 on at `.sync` operations
/// in different arms or iterations.
///
/// Each stretch of code where that may happen becomes a loop. A lane that has to wait notes where
/// to resume and jumps to the loop's end, where the lanes of its warp meet. The rest of the kernel
/// keeps its control flow.
///
/// Needs: `inlineSynchronizingCalls`.
/// Leaves: no collective instruction has a guard.
Schedule scheduleLanes(ir::Module& module, const Target& target, const TranslationOptions& options);

}  // namespace ptxvk::passes
