#pragma once

#include "runtime/core/launch_shape.h"
#include "translator/abi/manifest.h"
#include "vulkan/device_info.h"

// How many blocks are sure to run at once, and so may wait for each other. Vulkan promises one.
namespace ptxvk::runtime {

/// The parts of a device that can each hold a block of any size, or 0 if its driver does not say.
uint32_t multiprocessorsOf(const vulkan::DeviceInfo& device);

/// At least 1. It allows for a shader that takes as many registers as any can.
uint32_t blocksPerMultiprocessor(const vulkan::DeviceInfo& device, const Manifest& manifest,
                                 const LaunchShape& shape);

/// The most blocks of a cooperative launch.
uint32_t residentBlocks(const vulkan::DeviceInfo& device, const Manifest& manifest,
                        const LaunchShape& shape);

}  // namespace ptxvk::runtime
