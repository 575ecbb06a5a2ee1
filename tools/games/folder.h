#pragma once

#include <vector>

#include "tools/games/pe_file.h"

// What the folder of a game, of a PhysX installation or of a Wine prefix holds.
namespace ptxvk::games {

struct Folder {
  std::filesystem::path root;
  /// The libraries of PhysX, APEX, FleX and CUDA, and any other library that imports CUDA. ptxvk's
  /// own are left out.
  std::vector<PeFile> libraries;
  /// At most one program from each folder: the largest of those that are most likely to use
  /// physics.
  std::vector<PeFile> programs;
  /// One line for each file that could not be examined, with the reason.
  std::vector<std::string> problems;
};

/// Finds the libraries and programs under `root`. Throws `InputError` if that is not a folder.
Folder examineFolder(const std::filesystem::path& root);

/// Lists the files under a folder, sorted by path. It does not follow links to folders, and it
/// skips the Windows folder of a Wine prefix and any copy of ptxvk's package.
std::vector<std::filesystem::path> filesBelow(const std::filesystem::path& root);

/// Given a library's file name in lower case, returns "PhysX", "APEX", "FleX" or "CUDA". It returns
/// an empty string for any other library.
std::string_view familyOf(std::string_view name);

/// Finds a name in a folder while ignoring case, as Windows does. If there is no such entry, it
/// returns `folder / name`.
std::filesystem::path entryNamed(const std::filesystem::path& folder, std::string_view name);

/// The `drive_c` of a Wine prefix, or of Proton's folder for a game. Empty for any other folder.
std::filesystem::path driveOf(const std::filesystem::path& folder);

/// Whether the file is one of ptxvk's libraries, from any release. A symbolic link never counts as
/// one.
bool isOurLibrary(const std::filesystem::path& path);

}  // namespace ptxvk::games
