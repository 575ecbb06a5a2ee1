#pragma once

#include <filesystem>

namespace ptxvk::games {

/// Prints which physics a folder holds, whether ptxvk can run it, and what to do. Returns false if
/// anything but installing ptxvk stands in the way. Throws `InputError` if it is no folder.
bool reportOn(const std::filesystem::path& folder, bool warmsCache);

}  // namespace ptxvk::games
