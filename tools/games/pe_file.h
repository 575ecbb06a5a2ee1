#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace ptxvk::games {

/// What a Windows program or library says of itself.
struct PeFile {
  std::filesystem::path path;
  unsigned bits = 0;
  /// By library, in lower case: the functions that it imports by name.
  using Imports = std::map<std::string, std::set<std::string>, std::less<>>;
  Imports imports;
  Imports delayedImports;
  /// Such as "2.8.4.6". Empty if it has none, and for a program.
  std::string version;
  bool isLibrary = false;

  /// The file's name, in lower case.
  [[nodiscard]] std::string name() const;
};

/// Nothing for a file that is not for x86 or x64. Throws `InputError` if it cannot be read. Tables
/// that are damaged, or packed by copy protection, count as empty.
std::optional<PeFile> readPeFile(const std::filesystem::path& path);

}  // namespace ptxvk::games
