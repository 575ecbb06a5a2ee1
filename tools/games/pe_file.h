#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace ptxvk::games {

/// The information in the headers of a Windows program or DLL.
struct PeFile {
  std::filesystem::path path;
  unsigned bits = 0;
  /// Maps each imported library's name, in lower case, to the functions that are imported from it
  /// by name.
  using Imports = std::map<std::string, std::set<std::string>, std::less<>>;
  Imports imports;
  Imports delayedImports;
  /// A DLL's version, such as "2.8.4.6". It is empty for a program, and for a DLL without a
  /// version.
  std::string version;
  bool isLibrary = false;

  /// The file's name, in lower case.
  [[nodiscard]] std::string name() const;
};

/// Returns nothing if the file is not a program or DLL for x86 or x64. Throws `InputError` if it
/// cannot be read. Tables that are damaged, or packed by copy protection, are treated as empty.
std::optional<PeFile> readPeFile(const std::filesystem::path& path);

}  // namespace ptxvk::games
