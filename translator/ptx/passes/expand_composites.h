#pragma once

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Spells out the instructions that are several others: carry arithmetic, `cp.async` and atomics on
/// vectors.
///
/// Leaves: no instruction of the `Carry` or `Copy` family.
void expandComposites(const ir::Module& module, ir::Function& function);

}  // namespace ptxvk::passes
