#pragma once

#include "translator/diagnostic.h"

// Places in a module's text.

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::compare {

/// From there to the semicolon, with single spaces.
std::string statementAt(std::string_view text, Location location);

/// The whole lines that define it.
std::string_view textOf(std::string_view text, const ir::Function& function);

}  // namespace ptxvk::compare
