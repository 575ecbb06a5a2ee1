#pragma once

#include "tools/games/pe_file.h"

// Both print what they do, and throw `InputError`. Either may be run again, or after the other,
// wherever it was interrupted.
namespace ptxvk::games {

/// Copies the libraries from `package`, which holds x86/ and x64/, into a game's folder or a Wine
/// prefix. Returns false if a program still needs the launcher.
bool install(const std::filesystem::path& folder, const std::filesystem::path& package);

/// Removes them, and puts back what they replaced.
void uninstall(const std::filesystem::path& folder);

/// The name under which the loader lies beside a program. Empty if it does not.
std::string installedDropIn(const PeFile& program);

}  // namespace ptxvk::games
