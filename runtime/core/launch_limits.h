#pragma once

#include "runtime/core/launch_shape.h"
#include "translator/abi/manifest.h"
#include "vulkan/device_info.h"

namespace ptxvk::runtime {

/// Throws `KernelError` for a shape that CUDA, the kernel or the device does not allow.
void checkLaunch(const LaunchShape& shape, const Manifest& manifest,
                 const vulkan::DeviceInfo& device);

}  // namespace ptxvk::runtime
