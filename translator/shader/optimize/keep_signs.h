#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Makes signed the sums, products, variables and arguments that lead to a signed use. PTX does not
/// say which they are, and the bits are the same, so this is for the reader alone.
///
/// Leaves: casts for `simplify` to cancel.
void keepSigns(Module& module);

}  // namespace ptxvk::shader
