#include "tools/development/random/trial.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "runtime/files/output_files.h"
#include "tools/compare/reference/executor.h"

namespace ptxvk::random {
namespace {

namespace suite = runtime::suite;
using runtime::Bytes;

Bytes run(const Kernel& kernel, const std::string& text, suite::Executor& executor) {
  executor.clear();
  executor.load(runtime::Program({"random.ptx", text}));
  const uint64_t data = executor.create(
      "data", suite::Buffer{ir::Type::U32, {.size = kernel.data.size(), .first = kernel.data}});
  executor.prepare("k");
  executor.launch(
      "k", kernel.shape,
      {runtime::lowBytes(data, kernel.addressSize / 8), runtime::lowBytes(kernel.word, 4)});
  executor.finish();
  return executor.read({.name = "data"});
}

/// Throws unless the kernel has one right answer.
Bytes expectedOf(const Kernel& kernel, const std::string& text) {
  constexpr uint64_t kStepLimit = 2'000'000;
  const auto refuse = [](std::string_view warning) {
    throw std::runtime_error(std::string(warning));
  };
  Bytes expected =
      run(kernel, text, *reference::makeExecutor({.warn = refuse, .stepLimit = kStepLimit}));
  if (expected !=
      run(kernel, text,
          *reference::makeExecutor({.order = reference::Order::Reversed, .stepLimit = kStepLimit})))
    refuse("its results depend on the order of its threads");
  return expected;
}

std::string describeDifference(const Bytes& found, const Bytes& expected) {
  const size_t at = (std::ranges::mismatch(found, expected).in1 - found.begin()) / 4 * 4;
  const auto wordOf = [&](const Bytes& bytes) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof(word));
    return word;
  };
  constexpr std::string_view kParts[] = {"an input", "the global slice", "the checksum"};
  const size_t offset = at - kCounterBytes;
  const std::string place =
      at < kCounterBytes
          ? "a counter"
          : fmt::format("{} of thread {}", kParts[offset % kBytesPerThread / kSliceBytes],
                        offset / kBytesPerThread);
  return fmt::format("{} has {:#x} at byte {}, and the reference has {:#x}", place, wordOf(found),
                     at, wordOf(expected));
}

/// Returns whether it took anything from `statements`, which `stillFails` sees.
bool shrinkList(std::vector<Statement>& statements, const std::function<bool()>& stillFails) {
  bool hasShrunk = false;
  const auto tryInstead = [&](size_t index, const std::vector<Statement>& replacement) {
    std::vector<Statement> before = statements;
    const auto place = statements.erase(statements.begin() + static_cast<ptrdiff_t>(index));
    statements.insert(place, replacement.begin(), replacement.end());
    if (stillFails()) return hasShrunk = true;
    statements = std::move(before);
    return false;
  };
  for (size_t i = statements.size(); i-- > 0;) {
    const std::vector<Statement> children = statements[i].children;
    if (tryInstead(i, {}) || children.empty() || tryInstead(i, children)) continue;
    hasShrunk |= shrinkList(statements[i].children, stillFails);
  }
  return hasShrunk;
}

}  // namespace

Verdict judge(const Kernel& kernel, suite::Executor& device) {
  const std::string text = kernel.text();
  Verdict::Kind onError = Verdict::Kind::Invalid;
  try {
    const Bytes expected = expectedOf(kernel, text);
    onError = Verdict::Kind::Fails;
    const Bytes found = run(kernel, text, device);
    return found == expected ? Verdict{}
                             : Verdict{Verdict::Kind::Differs, describeDifference(found, expected)};
  } catch (const std::runtime_error& error) {
    return {onError, error.what()};
  }
}

Kernel shrink(Kernel kernel, const std::function<bool(const Kernel&)>& stillFails) {
  for (bool hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (size_t i = kernel.functions.size(); i-- > 0;)
      hasShrunk |= shrinkList(kernel.functions[i].body, [&] { return stillFails(kernel); });
  }
  return kernel;
}

void save(const Kernel& kernel, const std::filesystem::path& folder, const std::string& name) {
  constexpr std::string_view kSuite = R"({{"format": 1, "cases": [{{
  "name": "{0}", "module": "{0}.ptx",
  "buffers": {{"data": {{"type": "u32", "count": {1}, "file": "{0}.bin"}}}},
  "launches": [{{"kernel": "k", "grid": {2}, "block": {3}, "shared": {4},
                "args": [{{"buffer": "data"}}, {{"u32": {5}}}]}}],
  "expect": [{{"buffer": "data"}}]
}}]}}
)";
  runtime::OutputFiles files;
  files.add(folder / (name + ".ptx"), kernel.text());
  files.add(folder / (name + ".bin"), kernel.data);
  files.add(folder / (name + ".json"),
            fmt::format(kSuite, name, kernel.data.size() / 4, kernel.shape.grid, kernel.shape.block,
                        kernel.shape.dynamicSharedBytes, kernel.word));
  files.commit();
}

}  // namespace ptxvk::random
