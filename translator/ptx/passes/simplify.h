#pragma once

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::passes {

/// Reads integer constants and copied registers at their source, and drops what is then unused.
///
/// Drivers would do the same, but later: the emitter picks cheaper code for a constant operand,
/// and every statement costs glslang time.
///
/// Leaves: a sink for each result that nothing reads.
void simplify(ir::Function& function);

}  // namespace ptxvk::passes
