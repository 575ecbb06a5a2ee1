#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Leaves to the device the f16 operations that it gets right for the math mode, and does the
/// others in software. Where it gets none right, every half becomes a word.
void lowerHalves(Module& module, const Target& target, MathMode math);

}  // namespace ptxvk::shader
