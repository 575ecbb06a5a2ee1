#include "tests/support/text.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "translator/ptx/ir/printer.h"
#include "translator/ptx/parser/parser.h"
#include "translator/shader/ir/verify.h"

namespace ptxvk::test {

std::string Snippet::text() const {
  std::string text = fmt::format(
      ".version 8.0\n.target sm_{}\n.address_size {}\n{}\n"
      ".visible .entry k(.param .PTR output{}) {{\n"
      ".reg .b32 %r<20>; .reg .f32 %f<20>; .reg .b64 %d<20>; .reg .b16 %h<20>; .reg .pred %p<20>; "
      ".reg .PTR %a<20>;\n"
      "{}\n}}\n",
      architecture, addressSize, declarations, moreParameters, body);
  for (size_t at = text.find("PTR"); at != std::string::npos; at = text.find("PTR", at)) {
    text.replace(at, 3, fmt::format("u{}", addressSize));
  }
  return text;
}

ir::Module parseValid(const std::string& text) {
  ir::Module module = parser::parse(text);
  const Diagnostics errors = parser::allErrors(module);
  if (!errors.empty()) throw std::runtime_error(describe({"test.ptx", text}, errors));
  return module;
}

std::string afterPass(const Snippet& snippet, const std::function<void(ir::Module&)>& pass) {
  ir::Module module = parseValid(snippet.text());
  pass(module);
  std::string text = ir::print(module);
  parseValid(text);
  return text;
}

std::string errorsOf(const std::string& text, const Target& target) {
  const ir::Module module = parser::parse(text);
  Diagnostics diagnostics = parser::allErrors(module);
  for (uint32_t id = 0; id < module.functions.size(); ++id) {
    if (module.functions[id].isKernel) translateKernel(module, id, target, {}, diagnostics);
  }
  return describe({"test.ptx", text}, diagnostics);
}

TranslatedKernel translated(const std::string& text, const Target& target, MathMode math) {
  const ir::Module module = parseValid(text);
  Diagnostics diagnostics;
  auto kernel =
      translateKernel(module, static_cast<uint32_t>(module.functions.size() - 1), target, {math},
                      diagnostics, [](std::string_view pass, const shader::Module& shader) {
                        if (const std::string fault = shader::verify(shader); !fault.empty())
                          throw std::logic_error(std::string(pass) + ": " + fault);
                      });
  if (!kernel) throw std::runtime_error(describe({"test.ptx", text}, diagnostics));
  return std::move(*kernel);
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

std::filesystem::path conformanceFolder() { return PTXVK_SOURCE_FOLDER "/tests/conformance"; }

std::filesystem::path scratchFolder() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::filesystem::path folder =
      std::filesystem::path(PTXVK_SCRATCH_FOLDER) / test.test_suite_name() / test.name();
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  return folder;
}

}  // namespace ptxvk::test
