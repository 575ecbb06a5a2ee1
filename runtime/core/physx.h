#pragma once

#include <filesystem>

#include "runtime/files/lower_case.h"

namespace ptxvk::runtime {

/// The advice for a player whose copy of PhysX contains only machine code.
inline constexpr std::string_view kInstallSystemSoftware =
    "install NVIDIA's PhysX System Software, 9.23 or later, whose PhysX holds PTX";

/// Whether the file has the name of a PhysX "core", the library that holds legacy PhysX's kernels.
inline bool isPhysXCore(const std::filesystem::path& path) {
  const std::string name = lowerCase(path.filename().string());
  return name.starts_with("physxcore") || name.starts_with("physx3gpu");
}

}  // namespace ptxvk::runtime
