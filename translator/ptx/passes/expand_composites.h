#pragma once

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Spells out the instructions that are several others: carry arithmetic, `cp.async`, `mbarrier`,
/// cache policies and atomics on vectors.
///
/// Leaves: no instruction of the `Carry`, `Copy` or `MemoryBarrier` family.
void expandComposites(const ir::Module& module, ir::Function& function);

}  // namespace ptxvk::passes
