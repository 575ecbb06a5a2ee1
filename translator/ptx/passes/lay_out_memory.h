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

// Each gives the variables of one space their offsets, and returns its size.

uint32_t layOutParameters(ir::Module& module);
uint32_t layOutShared(ir::Module& module);

/// Functions that are never active together share local memory.
///
/// Needs: `removeRecursion`, and no inlining yet.
uint32_t layOutLocal(ir::Module& module);

}  // namespace ptxvk::passes
