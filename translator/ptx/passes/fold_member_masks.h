#pragma once

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::passes {

/// Makes a warp operation's member mask a number, where its register holds just that there.
/// Compilers load a mask into a register that they also use for other things.
void foldMemberMasks(ir::Function& function);

}  // namespace ptxvk::passes
