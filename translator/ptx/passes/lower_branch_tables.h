#pragma once

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Replaces each `brx.idx` by a binary search. An index past the end takes the last target.
///
/// Leaves: no block has more than two successors.
void lowerBranchTables(const ir::Module& module, ir::Function& function);

}  // namespace ptxvk::passes
