// Writes the inputs that the fuzzers start from, into a folder for each.

#include <fmt/format.h>

#include "runtime/files/output_files.h"
#include "runtime/suite/npy.h"
#include "tests/support/fat_binary.h"

namespace {

namespace fs = std::filesystem;
using namespace ptxvk;

constexpr size_t kLargestSeed = 6000;

/// A long module gives a seed for some of its kernels, each with the module's first lines.
void writePtx(const fs::path& folder, const fs::path& module, size_t& count) {
  const std::string text = runtime::readText(module);
  const auto write = [&](const std::string& seed) {
    if (seed.size() <= kLargestSeed) runtime::writeFile(folder / std::to_string(++count), seed);
  };
  write(text);
  std::vector<size_t> starts;
  for (size_t at = text.find(".entry"); at != std::string::npos; at = text.find(".entry", at + 1))
    starts.push_back(text.rfind('\n', at));
  for (size_t i = 0; i + 1 < starts.size(); i += 1 + starts.size() / 60)
    write(text.substr(0, starts[0]) + text.substr(starts[i], starts[i + 1] - starts[i]));
}

void writeContainers(const fs::path& folder) {
  using Form = test::FatEntry::Form;
  const std::string ptx = ".version 6.0\n.target sm_30\n.entry k() { ret; ret; ret; ret; ret; }\n";
  for (const Form form : {Form::Plain, Form::Lz4, Form::Zstandard}) {
    runtime::writeFile(folder / std::to_string(static_cast<int>(form)),
                       test::fatBinary({{ptx, 30, form}, {"code", 20, Form::MachineCode}}));
  }
  runtime::writeFile(folder / "plain", "\177ELF" + std::string(60, '\0') + ptx + '\0');
}

void writeSuites(const fs::path& folder) {
  const std::string testCase =
      R"({"name": "c", "module": "m.ptx", "buffers": {"x": {"type": "f16", "values": [1.5, -2]}, )"
      R"("y": {"type": "u32", "count": 64, "file": "m.ptx", "offset": 4, "address": 65536}}, )"
      R"("images": {"i": {"type": "u8", "channels": 2, "size": [2, 2], "fill": 1, "handle": 3}}, )"
      R"("textures": {"t": {"image": "i", "filter": "linear", "address": "wrap", "normalized": true, "read": "normalized"}, )"
      R"("u": {"buffer": "y", "offset": 16, "size": [2, 2], "pitch": 16, "type": "f32"}}, )"
      R"("globals": {"g": [{"s8": -1}, {"bytes": "00ff"}, {"file": "m.ptx"}]}, )"
      R"("launches": [{"kernel": "k", "grid": [1, 2], "block": [1], "shared": 4, "timed": false, )"
      R"("args": [{"buffer": "x", "offset": -2}, {"texture": "t"}, {"surface": "i"}, {"f64": 1e9}]}], )"
      R"("expect": [{"buffer": "x", "values": [1], "ulp": 1, "abs": 0.5, "rel": 0.1}, {"image": "i", "fill": 0}, )"
      R"({"global": "g", "type": "s64", "count": 1, "file": "m.ptx"}]})";
  const auto write = [&](const char* name, const std::string& keys, const std::string& more) {
    runtime::writeFile(folder / name, fmt::format(R"({{"format": 1, {}}}{}{})", keys, '\0', more));
  };
  write("case", R"("cases": [)" + testCase + "]", "");
  write("log", R"("cases": [], "log": "more.npy")", testCase + '\n');
  write(
      "generated",
      R"("cases": [{"name": "c", "module": "m.ptx", "launches": [], "buffers": {)"
      R"("a": {"type": "bf16", "shape": [2, 2], "normal": {"mean": 1, "deviation": 2, "seed": 3}}, )"
      R"("b": {"type": "s8", "count": 9, "uniform": {"low": -1, "high": 5, "seed": 3}}, )"
      R"("c": {"type": "u64", "count": 9, "range": {"start": 9, "step": -1}}}, )"
      R"("expect": [{"buffer": "a", "type": "f64", "values": [NaN, "-inf"], "ulp": 0.5}]}])",
      "");
  const runtime::Bytes array = runtime::suite::toNpy(ir::Type::F32, {2, 2}, runtime::Bytes(16));
  write("array",
        R"("cases": [{"name": "c", "module": "m.ptx", "buffers": {"x": {"file": "more.npy"}}, )"
        R"("launches": [], "expect": [{"buffer": "x", "file": "more.npy"}]}])",
        {array.begin(), array.end()});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: ptxvk-fuzz-seeds CONFORMANCE_FOLDER OUT");
  const fs::path out = argv[2];
  size_t count = 0;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(argv[1])) {
    if (file.path().extension() == ".ptx") writePtx(out / "ptx", file, count);
  }
  writeContainers(out / "containers");
  writeSuites(out / "suite");
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
