#pragma once

#include "translator/diagnostic.h"

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Copies a kernel into a module of its own, with the functions and variables that it may use.
/// Initial values are left behind. Reports the errors of those functions, and names that the
/// module does not define.
///
/// Leaves: the kernel is function 0.
ir::Module extractKernel(const ir::Module& module, uint32_t kernel, Diagnostics& diagnostics);

}  // namespace ptxvk::passes
