#pragma once

#include <filesystem>

namespace ptxvk::games {

/// Prints which physics libraries a folder holds, whether ptxvk can run them, and what the player
/// should do. Returns true if nothing is needed other than installing ptxvk. Throws `InputError` if
/// the path is not a folder.
bool reportOn(const std::filesystem::path& folder, bool warmsCache);

}  // namespace ptxvk::games
