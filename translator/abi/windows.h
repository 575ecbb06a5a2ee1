#pragma once

#include <cstdint>

#include "translator/ptx/ir/modifiers.h"

namespace ptxvk::abi {

inline constexpr uint64_t kWindowBytes = uint64_t{16} << 20;

/// The generic address of the start of shared or local memory. With 32 bits the windows lie above
/// any pool. With 64 the top bits tag them, since those of a device address are all 0 or all 1.
constexpr uint64_t windowOf(ir::Space space, uint32_t addressSize) {
  if (addressSize == 32) return space == ir::Space::Shared ? 0xFF000000 : 0xFE000000;
  return uint64_t{space == ir::Space::Shared ? 1U : 2U} << 61;
}

/// The start of a pool, which holds no data. It is as large as any alignment that PTX may ask for.
/// `shaders/memory.glsl` has it too.
inline constexpr uint64_t kNullPageBytes = 65536;

/// The most that 32-bit pointers leave for the pool.
inline constexpr uint64_t kLargestPool = windowOf(ir::Space::Local, 32);

}  // namespace ptxvk::abi
