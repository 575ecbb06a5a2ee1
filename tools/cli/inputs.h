#pragma once

#include <functional>

#include "runtime/files/inputs.h"

namespace ptxvk::cli {

struct TranslateArguments;

/// Calls `visit` on each module of each file, and returns the worst exit status. A file that cannot
/// be used is reported, and the others go on. Two modules may not have one name.
int forEachModule(const std::vector<std::string>& files,
                  const std::function<int(runtime::Input::Module&)>& visit);
/// The same for the inputs of a command that may link them.
int forEachModule(const TranslateArguments& arguments,
                  const std::function<int(runtime::Input::Module&)>& visit);

/// The symbols that a `--kernel` stands for. Throws `InputError` with the candidates if there are
/// none.
std::vector<std::string> kernelsCalled(const std::string& name,
                                       const std::vector<std::string>& symbols);

/// Throws `InputError` if both name one file.
void requireOtherFile(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace ptxvk::cli
