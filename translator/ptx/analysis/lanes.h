#pragma once

#include <vector>

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::analysis {

/// For each register, whether it seems to have a value of its own in each lane of a warp, as
/// `%tid.x` does. What comes only from `%tid.y`, `%tid.x >> 5` or one lane's shuffle does not. This
/// is a guess at the program's intent, and no proof.
std::vector<bool> findLanesOwnRegisters(const ir::Function& function);

}  // namespace ptxvk::analysis
