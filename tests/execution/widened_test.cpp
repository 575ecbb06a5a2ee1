// Widened text, run as a 64-bit module, gives the results of the 32-bit one.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/files/output_files.h"
#include "runtime/suite/runner.h"
#include "tests/support/text.h"
#include "tools/compare/difference.h"

namespace ptxvk::test {
namespace {

namespace suite = runtime::suite;

constexpr uint32_t kVariablesAt = 512;
constexpr uint32_t kBuffersAt = 65536;

/// The same case with all its buffers in one, called "pool", as a host of widened text has them.
class PooledCase {
 public:
  PooledCase(const suite::Case& original, const std::filesystem::path& folder)
      : case_(original), pool_(kBuffersAt) {
    for (const auto& [name, buffer] : original.buffers) {
      offsets_[name] = static_cast<uint32_t>(pool_.size());
      const runtime::Bytes contents = buffer.contents.load();
      pool_.insert(pool_.end(), contents.begin(), contents.end());
      pool_.resize(ir::alignUp(pool_.size() + 1, 512));
    }
    for (auto& entry : case_.textures) {
      suite::Texture& texture = entry.second;
      if (!texture.viewsImage) texture.offset += offsets_.at(std::exchange(texture.source, "pool"));
    }
    for (auto& entry : case_.globals) narrow(entry.second);
    for (suite::Launch& launch : case_.launches) {
      for (suite::Value& argument : launch.arguments) narrow(argument);
      launch.arguments.insert(launch.arguments.begin(),
                              {.kind = suite::Value::Kind::Buffer, .name = "pool"});
    }
    for (suite::Expectation& expected : case_.expectations) {
      if (!expected.isImage) expected = {.name = "pool"};
    }
    widenModule(folder);
    case_.buffers = {{"pool", {ir::Type::U8, {.size = pool_.size(), .first = pool_}}}};
  }

  [[nodiscard]] const suite::Case& get() const { return case_; }
  [[nodiscard]] uint32_t offsetOf(const std::string& buffer) const { return offsets_.at(buffer); }

 private:
  void narrow(suite::Value& value) const {
    for (suite::Value& member : value.members) narrow(member);
    if (value.kind != suite::Value::Kind::Buffer) return;
    const auto pointer = static_cast<uint32_t>(offsets_.at(value.name) + value.offset);
    value = {.bytes = runtime::Bytes(4), .alignment = 4};
    std::memcpy(value.bytes.data(), &pointer, 4);
  }

  void widenModule(const std::filesystem::path& folder) {
    Diagnostics diagnostics;
    const std::string text =
        widen(parseValid(runtime::readText(case_.module.paths[0])), kVariablesAt, diagnostics)
            .value();
    case_.module.paths[0] = folder / case_.module.paths[0].filename();
    runtime::writeFile(case_.module.paths[0], text);
    // The documented set-up, from the comment at the top.
    for (const ir::Variable& variable : parseValid(text).variables) {
      const std::string line = "//   " + variable.name + " offset ";
      const size_t at = text.find(line);
      if (at == std::string::npos) continue;
      ASSERT_FALSE(case_.globals.contains(variable.name));
      std::ranges::copy(variable.initial,
                        pool_.begin() + std::stoi(text.substr(at + line.size(), 12)));
    }
  }

  suite::Case case_;
  runtime::Bytes pool_;
  std::map<std::string, uint32_t> offsets_;
};

class Widened : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Suites, Widened, testing::Values("physics", "flow", "images", "legacy"),
                         [](const auto& parameter) { return parameter.param; });

TEST_P(Widened, MatchesTheReferences) {
  const std::filesystem::path folder = scratchFolder();
  suite::Runner runner(
      {.translation = {GetParam() == "legacy" ? MathMode::Exact : MathMode::Standard}});
  const auto path = conformanceFolder() / GetParam() / (GetParam() + ".json");
  size_t compared = 0;
  for (const suite::Case& original : suite::readSuite(path, suite::References::Required).cases) {
    if (!original.name.ends_with("-32")) continue;
    const PooledCase pooled(original, folder);
    const suite::Outcome outcome = runner.run(pooled.get());
    ASSERT_EQ(outcome.error, "") << original.name;
    for (size_t i = 0; i < original.expectations.size(); ++i, ++compared) {
      const suite::Expectation& expected = original.expectations[i];
      const auto found = std::span(outcome.results[i])
                             .subspan(expected.isImage ? 0 : pooled.offsetOf(expected.name),
                                      expected.reference->size);
      EXPECT_EQ(compare::findDifference(expected, found, expected.reference->load()).wrong, 0U)
          << original.name << ": " << expected.name;
    }
  }
  EXPECT_GE(compared, 13U);
}

}  // namespace
}  // namespace ptxvk::test
