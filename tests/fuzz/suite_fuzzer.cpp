// The suite reader. What follows the input's first NUL is a NumPy array or a log that it may name.

#include <unistd.h>

#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "runtime/suite/suite.h"

using namespace ptxvk::runtime;

namespace {

struct Folder {
  Folder() { writeFile(path / "m.ptx", std::string(2000, ' ')); }
  ~Folder() { std::filesystem::remove_all(path); }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("ptxvk-fuzz-" + std::to_string(getpid()));
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Folder folder;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const size_t end = std::min(input.find('\0'), size);
  writeFile(folder.path / "suite.json", input.substr(0, end));
  writeFile(folder.path / "more.npy", input.substr(std::min(end + 1, size)));
  try {
    suite::readSuite(folder.path / "suite.json", static_cast<suite::References>(size % 4));
  } catch (const InputError&) {
    // A refusal is the right answer to most inputs. Any other exception is a finding.
  }
  return 0;
}
