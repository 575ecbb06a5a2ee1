#pragma once

#include <string_view>

#include "translator/ir/module.h"

namespace ptxvk::parser {

/// Parses PTX into resolved, typed IR. It never throws for bad input: an error is stored in the
/// function that holds it, or else in the module, and the parse goes on.
ir::Module parse(std::string_view text);

/// The errors of a module and of all its functions.
Diagnostics allErrors(const ir::Module& module);

}  // namespace ptxvk::parser
