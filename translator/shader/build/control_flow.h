#pragma once

#include "translator/shader/build/kernel_build.h"

namespace ptxvk::shader {

/// Structurizes a PTX function's blocks, and fills in the body of its declared shader function.
void buildFunction(KernelBuild& kernel, ir::FunctionId id);

}  // namespace ptxvk::shader
