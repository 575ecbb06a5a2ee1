#include <fmt/format.h>

#include "runtime/files/output_files.h"
#include "tools/cli/commands.h"
#include "tools/cli/inputs.h"

namespace ptxvk::cli {

int extract(const std::vector<std::string>& inputs, const std::filesystem::path& output) {
  runtime::WrittenFiles written;
  return forEachModule(inputs, [&](runtime::Input::Module& module) {
    const runtime::Program program(std::move(module.source));
    const std::filesystem::path path = output / (module.name + ".ptx");
    for (const std::string& input : inputs) requireOtherFile(input, path);
    runtime::OutputFiles files;
    files.add(path, program.source().text);
    files.commit(written);
    fmt::print("{}\n", path.string());
    return kSuccess;
  });
}

}  // namespace ptxvk::cli
