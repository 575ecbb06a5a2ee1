#pragma once

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Spells out each `mma`, `wmma`, `ldmatrix`, `stmatrix` or `movmatrix` as shuffles, ordinary
/// arithmetic and ordinary accesses.
void expandMatrices(const ir::Module& module, ir::Function& function);

}  // namespace ptxvk::passes
