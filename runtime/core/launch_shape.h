#pragma once

#include <array>
#include <cstdint>

namespace ptxvk::runtime {

/// The zeroed memory in which cooperative groups count the blocks that have reached a grid's
/// barrier.
inline constexpr uint32_t kGridWorkspaceBytes = 64;

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  /// All its blocks run at once, and may wait for each other.
  bool isCooperative = false;

  [[nodiscard]] uint32_t threadsPerBlock() const { return block[0] * block[1] * block[2]; }
};

/// Of the thread or block with that index, where x varies fastest.
inline std::array<uint32_t, 3> coordinatesOf(uint64_t index,
                                             const std::array<uint32_t, 3>& extent) {
  return {static_cast<uint32_t>(index % extent[0]),
          static_cast<uint32_t>(index / extent[0] % extent[1]),
          static_cast<uint32_t>(index / extent[0] / extent[1])};
}

}  // namespace ptxvk::runtime
