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
  const int status =
      std::system(fmt::format("cd '{}' && PTXVK_CACHE_DIR=cache {} '{}' {} >stdout 2>stderr",
                              folder.string(), environment, PTXVK_COMMAND, arguments)
                      .c_str());
  out = read("stdout");
  err = read("stderr");
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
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
