#pragma once

#include <string>
#include <string_view>

namespace ptxvk {

/// A kernel's name as C++ spells it, without its result and parameters: `skin<4>` for
/// `_Z4skinILi4EEvPf`. Any other name stays as it is.
std::string readableName(std::string_view symbol);

}  // namespace ptxvk
