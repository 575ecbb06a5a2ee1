#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Replaces each read of a variable by the value that it is known to hold, and drops a write of
/// that same value. What is left in variables is what really merges: the results of branches, and
/// what loops carry.
void forwardVariables(Module& module);

}  // namespace ptxvk::shader
