#include <fmt/format.h>

#include "runtime/files.h"
#include "tools/cli/commands.h"
#include "tools/cli/inputs.h"

namespace ptxvk::cli {

int extract(const std::vector<std::string>& inputs, const std::filesystem::path& output) {
  return forEachModule(inputs, [&](runtime::Input::Module& module) {
    const runtime::Program program(std::move(module.source));
    const std::filesystem::path path = output / (module.name + ".ptx");
    runtime::writeFile(path, program.source().text);
    fmt::print("{}\n", path.string());
    return kSuccess;
  });
}

}  // namespace ptxvk::cli
