#pragma once

#include "tools/games/pe_file.h"

// `install` and `uninstall` print what they do, and throw `InputError` if they fail. It is safe to
// run either of them after one was interrupted at any point.
namespace ptxvk::games {

/// Copies the libraries from `package`, which holds x86/ and x64/, into a game's folder or a Wine
/// prefix. Returns false if a program still needs the launcher.
bool install(const std::filesystem::path& folder, const std::filesystem::path& package);

/// Removes those libraries, and restores the files that they replaced.
void uninstall(const std::filesystem::path& folder);

/// Returns the file name under which the loader is installed next to a program, or an empty string
/// if it is not installed.
std::string installedDropIn(const PeFile& program);

}  // namespace ptxvk::games
