#pragma once

#include "translator/diagnostic.h"

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Empties the functions that have errors or call one that the module does not define, and then
/// their callers, so that the rest can be printed. Reports those calls.
///
/// Needs: `expandIndirectCalls`.
void dropRefusedFunctions(ir::Module& module, Diagnostics& diagnostics);

}  // namespace ptxvk::passes
