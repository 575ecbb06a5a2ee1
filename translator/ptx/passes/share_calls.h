#pragma once

#include <cstdint>

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Makes the many calls of a large function one call in a loop, since drivers inline every call.
/// Each place sets the arguments, notes where to resume, and jumps to that call. The loop takes
/// time, so it is made only where the copies would add more than `budget` instructions.
///
/// Needs: `inlineSynchronizingCalls`.
/// Leaves: branch tables.
void shareLargeCalls(ir::Module& module, uint64_t budget = 16'000);

}  // namespace ptxvk::passes
