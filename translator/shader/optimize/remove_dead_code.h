#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Drops the values that no effect depends on, the writes of variables that are never read, and the
/// branches that this leaves empty. Loops and volatile loads stay.
void removeDeadCode(Module& module);

}  // namespace ptxvk::shader
