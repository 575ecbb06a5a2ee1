#pragma once

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::passes {

/// Gives each web of definitions and the uses they reach a register of its own, so that an
/// analysis can keep one fact for each register. Parameters and results stay whole.
void splitWebs(ir::Function& function);

}  // namespace ptxvk::passes
