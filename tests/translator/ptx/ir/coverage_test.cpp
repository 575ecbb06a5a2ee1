// docs/instructions.md lists the opcode table. `PTXVK_UPDATE_DOCS=1` makes this test rewrite it.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "runtime/files/output_files.h"
#include "translator/ptx/ir/opcodes.h"
#include "translator/ptx/ir/special_registers.h"

namespace ptxvk::test {
namespace {

constexpr std::string_view kMarker =
    "<!-- The rest is generated from translator/ptx/ir/opcodes.cpp. -->\n";

std::string_view titleOf(ir::Family family) {
  constexpr std::string_view kTitles[] = {"Integers",
                                          "Floats",
                                          "Half precision",
                                          "Bits",
                                          "Video",
                                          "Comparisons",
                                          "Moves",
                                          "Conversions",
                                          "Memory",
                                          "Atomics",
                                          "Textures and surfaces",
                                          "Warps",
                                          "Barriers",
                                          "Calls and traps",
                                          "The stack",
                                          "Carries",
                                          "Asynchronous copies",
                                          "Barriers in memory",
                                          "Matrices"};
  static_assert(std::size(kTitles) == static_cast<size_t>(ir::Family::Matrix) + 1);
  return kTitles[static_cast<size_t>(family)];
}

template <typename Set>
std::string namesIn(const Set& set) {
  std::vector<std::string_view> names;
  set.forEach([&](auto member) { names.push_back(nameOf(member)); });
  return fmt::to_string(fmt::join(names, " "));
}

template <typename Sets>
std::string choices(const Sets& sets) {
  std::vector<std::string> groups;
  for (const auto& set : sets) {
    if (!set.empty()) groups.push_back(namesIn(set));
  }
  return fmt::to_string(fmt::join(groups, " · "));
}

std::string generated() {
  std::map<ir::Family, std::string> rows;
  for (const ir::Form& form : ir::allForms()) {
    rows[form.family] +=
        fmt::format("| `{}` | {} | {} | {} | {} |\n", form.name, choices(form.types),
                    choices(form.required), namesIn(form.optional), form.operandCount());
  }
  std::string page;
  for (const auto& [family, text] : rows) {
    page += fmt::format(
        "\n## {}\n\n| Name | Types | Required | Optional | Operands |\n"
        "| --- | --- | --- | --- | --- |\n{}",
        titleOf(family), text);
  }
  page += "\n## Special registers\n\n";
  for (const ir::SpecialInfo& special : ir::kSpecials) {
    if (special.name.starts_with('%')) page += fmt::format("`{}`\n", special.name);
  }
  return page;
}

TEST(CoveragePage, ListsTheOpcodeTable) {
  const std::filesystem::path path = PTXVK_SOURCE_FOLDER "/docs/instructions.md";
  const std::string page = runtime::readText(path);
  const std::string current =
      page.substr(0, page.find(kMarker)) + std::string(kMarker) + generated();
  if (std::getenv("PTXVK_UPDATE_DOCS") != nullptr) runtime::writeFile(path, current);
  EXPECT_TRUE(runtime::readText(path) == current)
      << path << " is stale; run PTXVK_UPDATE_DOCS=1 tools/dev test -R CoveragePage";
}

}  // namespace
}  // namespace ptxvk::test
