#pragma once

#include <string>

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// The first way in which a module breaks the IR's rules, which is a bug in a pass. Empty if there
/// is none.
std::string verify(const Module& module);

}  // namespace ptxvk::shader
