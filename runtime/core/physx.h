#pragma once

#include <filesystem>

#include "runtime/files/lower_case.h"

namespace ptxvk::runtime {

/// For a PhysX whose kernels are only machine code.
inline constexpr std::string_view kInstallSystemSoftware =
    "install NVIDIA's PhysX System Software, 9.23 or later, whose PhysX holds PTX";

/// Whether the file is named as one of the libraries that hold legacy PhysX's kernels.
inline bool isPhysXCore(const std::filesystem::path& path) {
  const std::string name = lowerCase(path.filename().string());
  return name.starts_with("physxcore") || name.starts_with("physx3gpu");
}

}  // namespace ptxvk::runtime
