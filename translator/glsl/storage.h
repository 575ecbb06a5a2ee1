#pragma once

#include <vector>

#include "translator/glsl/value.h"

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::glsl {

/// Chooses the GLSL type of each register: `bool`, an unsigned integer, or a float where that is
/// how it is mostly used. With `hasHalves`, one used only as f16 or f16x2 is of that type.
std::vector<Scalar> chooseStorage(const ir::Function& function, bool hasHalves);

}  // namespace ptxvk::glsl
