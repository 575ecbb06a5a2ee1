#pragma once

#include <cstdint>

// The memory that `malloc` serves. `shaders/heap.glsl` lays it out.
namespace ptxvk::abi {

/// As CUDA's.
inline constexpr uint64_t kDefaultHeapBytes = uint64_t{8} << 20;

/// The size of the zeroed memory that holds a heap of `bytes` and its bookkeeping.
constexpr uint64_t memoryForHeap(uint64_t bytes) { return 32 + (bytes + 511) / 512 * 516; }

/// What an allocation takes of the heap.
constexpr uint64_t heapBytesFor(uint64_t bytes) { return (bytes + 31) / 16 * 16; }

}  // namespace ptxvk::abi
