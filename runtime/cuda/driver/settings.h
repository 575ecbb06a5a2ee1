#pragma once

#include "runtime/capture/capture_settings.h"
#include "runtime/core/options.h"
#include "vulkan/device_info.h"

namespace ptxvk::cuda {

/// The settings from environment variables. They are read once, and apply until the process ends.
struct Settings {
  runtime::Options options;
  const vulkan::DeviceInfo* device = nullptr;
  runtime::CaptureSettings capture;
};

/// Throws if a variable is invalid or there is no usable device. The message says what to do.
Settings readSettings();

}  // namespace ptxvk::cuda
