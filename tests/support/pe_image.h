#pragma once

#include <map>
#include <string>
#include <vector>

namespace ptxvk::test {

/// A Windows program or library, with its tables and no code.
struct PeImage {
  /// The functions, by library.
  using Imports = std::map<std::string, std::vector<std::string>>;

  bool isLibrary = false;
  Imports imports{};
  Imports delayedImports{};
  /// More bytes for its one section.
  std::string data{};
  unsigned bits = 32;

  /// Its version is 2.8.4.6.
  [[nodiscard]] std::string bytes() const;
};

}  // namespace ptxvk::test
