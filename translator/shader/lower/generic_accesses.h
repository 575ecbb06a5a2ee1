#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Turns an access that may reach several spaces into a call of a function that tests its address.
/// Accesses of one kind share that function.
///
/// Leaves: every access has one space.
void lowerGenericAccesses(Module& module);

}  // namespace ptxvk::shader
