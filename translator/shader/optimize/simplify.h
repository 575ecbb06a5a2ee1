#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Folds integer constants, drops masks, clamps and casts that cannot matter, merges equal values,
/// and turns a branch that only breaks or sets flags into an expression. Float arithmetic is left
/// as it is.
void simplify(Module& module);

}  // namespace ptxvk::shader
