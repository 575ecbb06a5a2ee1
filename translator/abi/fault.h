#pragma once

#include <cstdint>

namespace ptxvk {

/// Why a kernel stopped, as it tells the host. `shaders/status.glsl` has the same numbers.
enum class Fault : uint32_t {
  None,
  Trap,
  SurfaceOutOfRange,
  Assertion,
  StackOverflow,
  BadFunctionPointer,
  Deadlock,
  StrayPointer,
  MissedMeeting
};

}  // namespace ptxvk
