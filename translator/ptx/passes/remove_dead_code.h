#pragma once

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::passes {

/// Removes the instructions whose only effect is a result that nothing needs.
void removeDeadCode(ir::Function& function);

}  // namespace ptxvk::passes
