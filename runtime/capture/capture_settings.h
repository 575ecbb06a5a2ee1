#pragma once

#include <cstdint>
#include <string>

namespace ptxvk::runtime {

/// Which of a program's launches to save, and where.
struct CaptureSettings {
  static constexpr const char* kFolderVariable = "PTXVK_CAPTURE";
  static constexpr const char* kKernelVariable = "PTXVK_CAPTURE_KERNEL";
  static constexpr const char* kLaunchesVariable = "PTXVK_CAPTURE_LAUNCHES";

  /// Throws `InputError` for a range that is not `N`, `N-` or `N-M`.
  static CaptureSettings fromEnvironment();

  /// Empty for no capture.
  std::string folder;
  /// Part of a name.
  std::string kernel;
  /// Among all launches, from 1.
  uint64_t first = 1;
  uint64_t last = UINT64_MAX;
};

}  // namespace ptxvk::runtime
