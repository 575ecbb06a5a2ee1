#pragma once

#include <vector>

#include "tools/games/pe_file.h"

// What the folder of a game, of a PhysX installation or of a Wine prefix holds.
namespace ptxvk::games {

struct Folder {
  std::filesystem::path root;
  /// Those of PhysX, APEX, FleX and CUDA, and any other that imports CUDA. None is ptxvk's.
  std::vector<PeFile> libraries;
  /// The game's program in each folder that has one, which is the largest that uses physics.
  std::vector<PeFile> programs;
  /// Why a file could not be looked at, one line each.
  std::vector<std::string> problems;
};

/// Throws `InputError` if it is no folder.
Folder examineFolder(const std::filesystem::path& root);

/// The files below a folder, in order. It follows no link to a folder, and leaves out a Wine
/// prefix's own files and any copy of ptxvk's package.
std::vector<std::filesystem::path> filesBelow(const std::filesystem::path& root);

/// "PhysX", "APEX", "FleX" or "CUDA" for a library's name in lower case, or else empty.
std::string_view familyOf(std::string_view name);

/// The entry of a folder that Windows would find by that name. If there is none, `folder / name`.
std::filesystem::path entryNamed(const std::filesystem::path& folder, std::string_view name);

/// The `drive_c` of a Wine prefix, or of Proton's folder for a game. Empty for any other folder.
std::filesystem::path driveOf(const std::filesystem::path& folder);

/// Whether it is one of ptxvk's libraries, of any release. A link is not.
bool isOurLibrary(const std::filesystem::path& path);

}  // namespace ptxvk::games
