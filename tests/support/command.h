#pragma once

#include <gtest/gtest.h>

#include <map>

#include "runtime/files/output_files.h"
#include "tests/support/text.h"

namespace ptxvk::test {

/// Runs the ptxvk command as a user does, in a folder with `add.ptx`, whose kernel `k` adds 1 to a
/// float.
class Command : public testing::Test {
 protected:
  void SetUp() override;

  /// Returns its exit status, and sets `out` and `err`.
  int ptxvk(const std::string& arguments, const std::string& environment = "");
  /// The same for any commands, in which $PTXVK is the path of ours.
  int shell(const std::string& commands);

  void write(const std::string& name, const std::string& text) const {
    runtime::writeFile(folder / name, text);
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return runtime::readText(folder / name);
  }
  [[nodiscard]] bool exists(const std::string& name) const {
    return std::filesystem::exists(folder / name);
  }

  /// The contents of every file below a folder, by its path from there.
  [[nodiscard]] std::map<std::string, std::string> filesIn(const std::string& name) const;

  /// A case that adds to 1. `expected` is the keys of its expectation.
  static std::string addCase(const std::string& name, const std::string& expected,
                             const std::string& block = "1");
  void writeSuite(const std::string& cases) const {
    write("suite.json", R"({"format": 1, "cases": [)" + cases + "]}");
  }

  const std::filesystem::path folder = scratchFolder();
  std::string out;
  std::string err;
};

}  // namespace ptxvk::test
