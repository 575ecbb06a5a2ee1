#pragma once

#include <vector>

#include "translator/glsl/value.h"

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::glsl {

/// Chooses the GLSL type of each register: `bool`, an unsigned integer, or a float where that is
/// how it is mostly used.
std::vector<Scalar> chooseStorage(const ir::Function& function);

}  // namespace ptxvk::glsl
