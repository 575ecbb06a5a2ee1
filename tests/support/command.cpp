#include "tests/support/command.h"

#include <fmt/format.h>
#include <sys/wait.h>

namespace ptxvk::test {

void Command::SetUp() {
  write("add.ptx", Snippet{"ld.param.u32 %r1, [output]; ld.global.f32 %f1, [%r1]; add.f32 %f1, "
                           "%f1, 1.0; st.global.f32 [%r1], %f1;"}
                       .text());
}

int Command::ptxvk(const std::string& arguments, const std::string& environment) {
  return shell(fmt::format(R"({} "$PTXVK" {})", environment, arguments));
}

int Command::shell(const std::string& commands) {
  const int status = std::system(
      fmt::format("cd '{}' && export PTXVK='{}' PTXVK_CACHE_DIR=cache && ({}\n) >stdout 2>stderr",
                  folder.string(), PTXVK_COMMAND, commands)
          .c_str());
  out = read("stdout");
  err = read("stderr");
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

std::map<std::string, std::string> Command::filesIn(const std::string& name) const {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / name)) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(folder / name)] = runtime::readText(entry);
  }
  return files;
}

std::string Command::addCase(const std::string& name, const std::string& expected,
                             const std::string& block) {
  return fmt::format(
      R"({{"name": "{}", "module": "add.ptx", "buffers": {{"x": {{"type": "f32", "values": [1]}}}},
          "launches": [{{"kernel": "k", "grid": [1], "block": [{}], "args": [{{"buffer": "x"}}]}}],
          "expect": [{{"buffer": "x", {}}}]}})",
      name, block, expected);
}

}  // namespace ptxvk::test
