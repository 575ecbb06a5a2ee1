#pragma once

#include <array>
#include <cstdint>

namespace ptxvk::runtime {

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  uint32_t dynamicSharedBytes = 0;

  [[nodiscard]] uint32_t threadsPerBlock() const { return block[0] * block[1] * block[2]; }
};

}  // namespace ptxvk::runtime
