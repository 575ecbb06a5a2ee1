#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ptxvk {

/// A kernel's name as C++ spells it, without its result and parameters: `skin<4>` for
/// `_Z4skinILi4EEvPf`. Any other name stays as it is.
std::string readableName(std::string_view symbol);

/// The symbols that a user may mean by a name. A symbol with exactly that spelling hides all
/// others. Next come those whose whole C++ name it is, such as `ns::skin<4>` with or without its
/// parameters, and last those that it shortens, as `skin<4>` and `skin` do. Spaces do not count.
std::vector<std::string> symbolsCalled(std::string_view name, std::span<const std::string> symbols);

/// Readable names to choose from, for a message. Overloads keep their parameters, and a long list
/// is cut short.
std::string listCandidates(std::span<const std::string> symbols);

}  // namespace ptxvk
