#pragma once

#include <filesystem>
#include <string>

#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime::suite {

/// If a file's name says that it holds no raw elements of that type, what it is and what to do.
/// Otherwise empty.
std::string whyNotRaw(const std::filesystem::path& path, ir::Type type);

}  // namespace ptxvk::runtime::suite
