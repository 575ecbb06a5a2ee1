#include "translator/ptx/parser/parser.h"

#include <gmock/gmock.h>

#include "runtime/files/files.h"
#include "tests/support/text.h"
#include "translator/ptx/ir/printer.h"

namespace ptxvk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kHeader = ".version 6.0\n.target sm_30\n";

std::string printed(const std::string& text) { return ir::print(parseValid(text)); }

TEST(Printer, OutputParsesBackToTheSameText) {
  size_t modules = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(conformanceFolder())) {
    if (entry.path().extension() != ".ptx") continue;
    const std::string once = printed(runtime::readText(entry.path()));
    EXPECT_EQ(printed(once), once) << entry.path();
    ++modules;
  }
  EXPECT_GT(modules, 300U);
}

TEST(Parser, DiagnosticGivesFileLineColumnCauseAndSource) {
  EXPECT_EQ(errorsOf(kHeader + ".entry k() {\n  .reg .b32 r;\n  add.bogus.u32 r, r, 1;\n}\n"),
            "test.ptx:5:6: error: '.bogus' on 'add' is unknown or not supported\n"
            "  add.bogus.u32 r, r, 1;\n"
            "     ^\n");
}

TEST(Parser, ReportsEveryErrorInOnePass) {
  const std::string errors = errorsOf(Snippet{R"(
    frobnicate.u32 %r1;
    ld.global.v2.u32 {%r1, %nothing}, [%r2];
    add.u32 %r1, %r2;
    add.u32 %r1, %d1, 1;
    add.rn.rz.f32 %f1, %f1, %f1;
    mul.s32 %r1, %r1, %r1;
    @%r1 ret;
    bra NOWHERE;)"}
                                          .text());
  for (const char* cause :
       {"'frobnicate' is unknown", "'%nothing' is not declared", "3 operands, not 2", "%d1 is .b64",
        "cannot combine .rn and .rz", "needs .lo or .hi", "'%r1' is not a predicate",
        "'NOWHERE' is not defined"}) {
    EXPECT_THAT(errors, HasSubstr(cause));
  }
  EXPECT_EQ(occurrences(errors, "error:"), 8U);
}

TEST(Parser, BadKernelLeavesTheOthersAlone) {
  const ir::Module module = parser::parse(
      kHeader +
      ".entry bad(.param .bogus x) { ret; }\n.entry worse() { oops; }\n.entry good() { ret; }");
  ASSERT_EQ(module.functions.size(), 3U);
  Diagnostics diagnostics;
  EXPECT_TRUE(translateKernel(module, 2, *profileNamed("portable"), {}, diagnostics));
  EXPECT_FALSE(translateKernel(module, 1, *profileNamed("portable"), {}, diagnostics));
}

TEST(Parser, EvaluatesConstantsAndInitializers) {
  const ir::Module module = parseValid(kHeader + R"(
    .global .u8 sums[] = {1 + 2 * 3, 017, 0b101, 0x10U >> 2, -7 / 2 < -3 ? 1 : 2, WARP_SZ, 0xFF00(0x1234)};
    .const .u16 rows[2][2] = {{1}, {2, 3}};
    .const .f32 half = -0.5;)");
  EXPECT_THAT(module.variables[0].initial, ElementsAre(7, 15, 5, 4, 2, 32, 0x12));
  EXPECT_THAT(module.variables[1].initial, ElementsAre(1, 0, 0, 0, 2, 0, 3, 0));
  EXPECT_THAT(module.variables[2].initial, ElementsAre(0, 0, 0, 0xbf));
}

TEST(Parser, SplitsVectorRegistersIntoScalars) {
  EXPECT_THAT(
      printed(Snippet{".reg .v2 .f32 v; ld.global.v2.f32 v, [%r1]; mov.f32 v.x, v.g;"}.text()),
      HasSubstr("ld.global.v2.f32 {v_x, v_y}, [%r1];\n  mov.f32 v_x, v_y;"));
}

TEST(Parser, AddressRegistersDecideAMissingAddressSize) {
  const auto sizeWith = [](const std::string& type) {
    return parseValid(kHeader + ".entry k() { .reg ." + type + " a; st.global.u32 [a], 1; }")
        .addressSize;
  };
  EXPECT_EQ(sizeWith("u32"), 32U);
  EXPECT_EQ(sizeWith("u64"), 64U);
}

TEST(Parser, FilesAsUsersSaveThemGiveTheSameModule) {
  const std::string clean = runtime::readText(conformanceFolder() / "legacy/scopes.ptx");
  std::string windows;
  for (const char c : clean) windows += c == '\n' ? std::string("\r\n") : std::string(1, c);
  for (const std::string& variant :
       {windows, "\xEF\xBB\xBF" + clean, clean + std::string(3, '\0'), "// caf\xE9\n" + clean}) {
    EXPECT_EQ(printed(variant), printed(clean));
  }
}

TEST(Parser, NamesWhatIsNotPtx) {
  EXPECT_THAT(errorsOf(""), HasSubstr("empty"));
  EXPECT_THAT(errorsOf("\xFF\xFE.v"), HasSubstr("UTF-16"));
  EXPECT_THAT(errorsOf("__global__ void k() {}"), HasSubstr("CUDA source"));
  EXPECT_THAT(errorsOf("version https://git-lfs.github.com/spec/v1"), HasSubstr("Git LFS"));
}

TEST(Parser, EveryTruncationInsideAKernelIsReported) {
  const std::string text = runtime::readText(conformanceFolder() / "legacy/fermi_calls.ptx");
  for (size_t size = text.find(".entry") + 1; size < text.rfind('}'); ++size) {
    EXPECT_THAT(errorsOf(text.substr(0, size)), HasSubstr("error:")) << size;
  }
}

TEST(Parser, RefusesInputPastItsLimits) {
  EXPECT_THAT(errorsOf(Snippet{std::string(500000, '{')}.text()), HasSubstr("nest more than 256"));
  EXPECT_THAT(errorsOf(Snippet{"mov.u32 %r1, " + std::string(500000, '(') + "1;"}.text()),
              HasSubstr("nests more than 256"));
  EXPECT_THAT(errorsOf(Snippet{".local .b8 big[99000000000];"}.text()),
              HasSubstr("larger than the limit"));
  EXPECT_THAT(errorsOf(Snippet{".local .b8 big[990000]; st.local.u8 [big], 1;"}.text()),
              HasSubstr("larger than the limit"));
}

}  // namespace
}  // namespace ptxvk::test
