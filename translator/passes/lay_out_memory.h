#pragma once

#include <cstdint>

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

struct MemorySizes {
  uint32_t parameters = 0;
  /// Dynamic shared memory starts here.
  uint32_t staticShared = 0;
  /// For one thread, along the deepest chain of calls.
  uint32_t local = 0;
};

/// Gives each parameter, shared and local variable its offset. Functions that are never active
/// together share local memory.
///
/// Needs: `extractKernel`, and no inlining yet.
MemorySizes layOutMemory(ir::Module& module);

}  // namespace ptxvk::passes
