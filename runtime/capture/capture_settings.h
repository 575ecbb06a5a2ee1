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

  /// The folder to write to. If this is empty, nothing is captured.
  std::string folder;
  /// Only kernels whose names contain this text are captured.
  std::string kernel;
  /// The range of launches to capture. All of the program's launches are counted, starting from 1.
  uint64_t first = 1;
  uint64_t last = UINT64_MAX;
};

}  // namespace ptxvk::runtime
