#pragma once

#include "translator/ptx/parser/context.h"

namespace ptxvk::parser {

/// Parses a function's body, from `{` to `}`, into the blocks of `context.function`. A bad
/// statement is reported and skipped.
void parseBody(Context& context);

}  // namespace ptxvk::parser
