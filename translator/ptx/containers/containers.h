#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ptxvk::containers {

/// One compiled source file: its PTX for each target that it has any for.
struct EmbeddedModule {
  std::vector<std::string> alternatives;
};

struct Contents {
  std::vector<EmbeddedModule> modules;
  /// The numbers in `sm_NN` of the machine code in modules that have no PTX.
  std::set<uint32_t> machineCodeOnly;
  /// Why an entry could not be read, one line each.
  std::vector<std::string> problems;
};

/// Whether a file is something other than text.
bool isBinary(std::string_view file);

/// Finds the fat binaries and the plain PTX strings anywhere in a file. Executables, libraries,
/// objects and archives all store them whole, so their own formats need not be read.
Contents findPtx(std::string_view file);

}  // namespace ptxvk::containers
