#pragma once

#include "translator/shader/ir/module.h"
#include "translator/translate.h"

namespace ptxvk::glsl {

/// Prints a lowered shader with the parts of the support library that it uses, and lists what it
/// needs of its host in the manifest. `ptx` is the kernel that it was built from. If the target
/// lacks a feature, this adds to `diagnostics`, and the result is to be ignored.
TranslatedKernel print(const shader::Module& module, const ir::Module& ptx, const Target& target,
                       MathMode math, Diagnostics& diagnostics);

}  // namespace ptxvk::glsl
