#pragma once

#include <vector>

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::passes {

/// Removes the instructions whose only effect is a result that nothing needs.
/// Returns, for each register, whether anything reads it.
std::vector<bool> removeDeadCode(ir::Function& function);

}  // namespace ptxvk::passes
