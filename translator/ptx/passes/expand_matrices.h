#pragma once

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Spells out each `mma`, `wmma`, `ldmatrix`, `stmatrix` or `movmatrix` as shuffles, ordinary
/// arithmetic and ordinary accesses.
///
/// With `keepsProducts`, a product that cooperative matrices can do also stays whole, and a branch
/// on `Special::MatrixBytes` chooses between the two.
void expandMatrices(const ir::Module& module, ir::Function& function, bool keepsProducts);

}  // namespace ptxvk::passes
