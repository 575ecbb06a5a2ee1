#pragma once

#include <cstdint>

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// If the addresses of a kernel's parameters only lead to loads, makes each of those an `ld.param`
/// and returns true. The parameters then need no copy in local memory.
///
/// Needs: `splitWebs`.
bool indexParametersInPlace(const ir::Module& module, ir::Function& kernel);

}  // namespace ptxvk::passes
