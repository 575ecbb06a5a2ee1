#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Asks the device to flush f32 subnormals, if it can and every operation that meets them says so.
void chooseSubnormalMode(Module& module, const Target& target, MathMode math);

/// Gives each f32 and f64 operation the cheapest path that keeps the math mode's promises on the
/// target. `docs/math.md` lists the paths.
///
/// Needs: `chooseSubnormalMode` and `lowerHalves`.
/// Leaves: float operations are the device's own. Without `shaderFloat64`, a double is a `U64`.
void lowerFloats(Module& module, const Target& target, MathMode math);

}  // namespace ptxvk::shader
