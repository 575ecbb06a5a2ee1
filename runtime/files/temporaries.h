#pragma once

#include <filesystem>

// The files that output goes to until it is whole. A process that is killed leaves them behind.
namespace ptxvk::runtime {

/// A new name in a folder. The first call for a folder also removes its abandoned temporaries.
std::filesystem::path newTemporaryIn(const std::filesystem::path& folder);

/// Whether it is a temporary whose writer has gone.
bool isAbandonedTemporary(const std::filesystem::path& path);

}  // namespace ptxvk::runtime
