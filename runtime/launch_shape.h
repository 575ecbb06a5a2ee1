#pragma once

#include <array>
#include <cstdint>

namespace ptxvk::runtime {

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
};

}  // namespace ptxvk::runtime
