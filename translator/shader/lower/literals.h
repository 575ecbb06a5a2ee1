#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Keeps glslang from folding constants. It divides by -0 as by 0, orders NaN, leaves a 64-bit
/// `abs` negative and sets the quiet bit of a signalling NaN. So an operation on literals alone,
/// and such a NaN, goes through a variable.
///
/// Needs: to be the last pass.
void hideLiterals(Module& module);

}  // namespace ptxvk::shader
