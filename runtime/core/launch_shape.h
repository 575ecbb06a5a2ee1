#pragma once

#include <array>
#include <cstdint>

namespace ptxvk::runtime {

/// The size of the zeroed memory in which CUDA's cooperative groups count the blocks that have
/// reached a barrier for the whole grid.
inline constexpr uint32_t kGridWorkspaceBytes = 64;

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  /// Whether all blocks must run at the same time, so that they can wait for each other.
  bool isCooperative = false;

  [[nodiscard]] uint32_t threadsPerBlock() const { return block[0] * block[1] * block[2]; }
};

/// Converts the linear index of a thread or a block into its coordinates. x varies fastest.
inline std::array<uint32_t, 3> coordinatesOf(uint64_t index,
                                             const std::array<uint32_t, 3>& extent) {
  return {static_cast<uint32_t>(index % extent[0]),
          static_cast<uint32_t>(index / extent[0] % extent[1]),
          static_cast<uint32_t>(index / extent[0] / extent[1])};
}

}  // namespace ptxvk::runtime
