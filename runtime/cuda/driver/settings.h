#pragma once

#include "runtime/capture/capture_settings.h"
#include "runtime/core/options.h"
#include "vulkan/device_info.h"

namespace ptxvk::cuda {

/// What the environment chooses, which holds for the life of the process.
struct Settings {
  runtime::Options options;
  const vulkan::DeviceInfo* device = nullptr;
  runtime::CaptureSettings capture;
};

/// Throws, with the remedy, for a bad variable or if there is no usable device.
Settings readSettings();

}  // namespace ptxvk::cuda
