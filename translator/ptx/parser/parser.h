#pragma once

#include <string_view>

#include "translator/ptx/ir/module.h"

namespace ptxvk::parser {

/// Parses PTX into resolved, typed IR. It never throws for bad input: an error is stored in the
/// function that holds it, or else in the module, and the parse goes on. Each further `.version`
/// starts another unit, which is linked with those before it.
ir::Module parse(std::string_view text);

/// What is wrong with the directives that start a module, without reading further.
Diagnostics checkHeader(std::string_view text);

/// The names that follow `.entry`, found many times faster than a parse would.
std::vector<std::string_view> scanKernelNames(std::string_view text);

/// The errors of a module and of all its functions.
Diagnostics allErrors(const ir::Module& module);

}  // namespace ptxvk::parser
