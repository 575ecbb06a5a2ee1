#pragma once

#include "runtime/cuda/driver/call.h"

namespace ptxvk::cuda {

/// Null if no block holds that address.
const Block* blockAt(const Blocks& blocks, uintptr_t address);

/// The block that a kernel would reach through a pointer, or null.
const Block* reachableBlockAt(const Gpu& gpu, DevicePointer pointer);

/// Returns the Vulkan buffer and the offset of a range within a block. Throws if the range runs
/// past the end of the block.
vulkan::Region regionIn(const Block& block, uintptr_t address, uint64_t size);

/// Notes that the latest launch may write to all the host memory that kernels can reach.
void noteKernelWrites(Gpu& gpu);

}  // namespace ptxvk::cuda
