#pragma once

#include <filesystem>
#include <span>

#include "runtime/compile/program.h"

namespace ptxvk::runtime {

/// The modules of a PTX file, or of a binary that holds some.
struct Input {
  struct Module {
    /// The file's stem, and a number if it holds several.
    std::string name;
    SourceFile source;
  };

  std::vector<Module> modules;
  /// What the user should know: which target was chosen, and what was passed over.
  std::vector<std::string> notes;
  /// Some of its PTX could not be read.
  bool isIncomplete = false;
};

/// Throws `InputError` if the file cannot be read, or is a binary with no PTX.
Input readInput(const std::filesystem::path& path);
/// The same for what such a file holds. Messages call it `path`.
Input inputFrom(std::string file, const std::filesystem::path& path);
/// One module, named after the first, that links all those of some inputs.
Input linkInputs(std::vector<Input> inputs);
Input readAndLink(std::span<const std::filesystem::path> paths);

}  // namespace ptxvk::runtime
