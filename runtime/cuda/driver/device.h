#pragma once

#include "runtime/cuda/driver/settings.h"
#include "runtime/cuda/driver_api.h"

// The properties that programs see. They describe a GPU of compute capability 8.0, whichever Vulkan
// device really runs the work.
namespace ptxvk::cuda {

inline constexpr int kArchitecture = 80;
inline constexpr int kSharedPerBlock = 48 << 10;
inline constexpr int kSharedPerBlockOptIn = 163 << 10;
inline constexpr int kSharedPerMultiprocessor = 164 << 10;
inline constexpr int kThreadsPerMultiprocessor = 2048;
inline constexpr int kBlocksPerMultiprocessor = 32;
inline constexpr int kRegistersPerMultiprocessor = 65536;

/// Returns the value of an attribute, which is 0 for a capability that the device lacks.
int valueOf(Attribute attribute, const vulkan::DeviceInfo& device);

size_t totalMemoryOf(const vulkan::DeviceInfo& device);

}  // namespace ptxvk::cuda
