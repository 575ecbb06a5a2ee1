#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Where the rest of the kernel is one arm of a branch, returns in the other arm instead of
/// nesting.
///
/// Needs: `maskControlFlow`, after which no thread that returns is missed at a barrier.
void returnEarly(Module& module);

}  // namespace ptxvk::shader
