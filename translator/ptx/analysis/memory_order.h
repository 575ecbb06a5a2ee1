#pragma once

#include <unordered_set>

#include "translator/ptx/ir/module.h"

// What Vulkan needs spelled out, for threads to see each other's stores as they do on CUDA. The
// module's first function is its kernel, and no other function has a barrier.
namespace ptxvk::analysis {

using InstructionSet = std::unordered_set<const ir::Instruction*>;

/// The global accesses that a barrier or fence of the block must order. Vulkan's order only
/// coherent accesses, and RDNA spreads a workgroup over two caches.
InstructionSet findAccessesAcrossBarriers(const ir::Module& module);

/// The reads that a loop may wait on while it does nothing else. Mesa deletes such a loop.
InstructionSet findPolls(const ir::Module& module);

/// Whether an access is volatile or ordered, so that it must really reach memory each time.
bool isStrong(const ir::Instruction& instruction);

}  // namespace ptxvk::analysis
