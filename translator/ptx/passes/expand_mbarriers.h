#pragma once

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {

/// Emits the loads and atomics that an instruction of the `MemoryBarrier` family stands for.
///
/// Needs: it has no guard.
void expandMemoryBarrier(const ir::Instruction& instruction, ir::Builder& builder);

}  // namespace ptxvk::passes
