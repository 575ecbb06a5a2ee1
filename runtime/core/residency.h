#pragma once

#include "runtime/core/launch_shape.h"
#include "translator/abi/manifest.h"
#include "vulkan/device_info.h"

// Estimates how many blocks are certain to run at the same time, and so may wait for each other.
// Vulkan itself promises only one.
namespace ptxvk::runtime {

/// The number of the device's units that can each run a block of any size, or 0 if its driver does
/// not say.
uint32_t multiprocessorsOf(const vulkan::DeviceInfo& device);

/// The result is at least 1. It assumes that the shader uses as many registers as any shader can.
uint32_t blocksPerMultiprocessor(const vulkan::DeviceInfo& device, const Manifest& manifest,
                                 const LaunchShape& shape);

/// The largest number of blocks that a cooperative launch may have.
uint32_t residentBlocks(const vulkan::DeviceInfo& device, const Manifest& manifest,
                        const LaunchShape& shape);

}  // namespace ptxvk::runtime
