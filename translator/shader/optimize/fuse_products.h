#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Turns a product and the one sum that uses it into an `Fma`, where PTX allows that and the device
/// has a fused one. NVIDIA's assembler does the same.
void fuseProducts(Module& module, const Target& target);

}  // namespace ptxvk::shader
