#pragma once

#include <span>

#include "translator/ptx/parser/context.h"

namespace ptxvk::parser {

/// Parses what follows `=` into a variable's bytes and relocations. A first dimension of 0 takes
/// its extent from the values.
void parseInitializer(Context& context, ir::Variable& variable,
                      std::span<const uint64_t> dimensions);

}  // namespace ptxvk::parser
