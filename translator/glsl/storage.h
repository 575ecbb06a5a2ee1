#pragma once

#include <vector>

#include "translator/glsl/value.h"
#include "translator/target/target.h"

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::glsl {

/// Chooses the GLSL type of each register: `bool`, an unsigned integer, or a float where that is
/// how it is mostly used. One used only as f16 or f16x2 is of that type, if the target has it.
std::vector<Scalar> chooseStorage(const ir::Function& function, const Target& target);

}  // namespace ptxvk::glsl
