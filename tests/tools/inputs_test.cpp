// Files as users save them, files that are something else, and files past a limit.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include "tests/support/command.h"
#include "tests/support/fat_binary.h"

namespace ptxvk::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string repeated(std::string_view part, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += part;
  return text;
}

std::string asUtf16(std::string_view text) {
  std::string wide;
  for (const char c : text) wide += {c, '\0'};
  return wide;
}

/// The same file from other editors and tools. PTX and suites have the same comments.
std::vector<std::string> savedForms(const std::string& clean) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte)
    bytes += byte == '\n' || byte == '\r' || byte == 0 ? ' ' : static_cast<char>(byte);
  return {replaced(clean, "\n", "\r\n"),
          "\xEF\xBB\xBF" + clean,
          clean + "\0\0\0"s,
          "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n") + "\r\n\0"s,
          "// " + bytes + '\n' + clean + "/* " + bytes + " */",
          replaced(clean, "\n", "\t \n\n")};
}

constexpr const char* kLfsPointer =
    "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

class Input : public Command {
 protected:
  void expectMessage(const std::string& arguments, const std::string& file,
                     const std::string& cause) {
    EXPECT_THAT(ptxvk(arguments), testing::AnyOf(1, 2)) << cause;
    EXPECT_THAT(err, HasSubstr(file));
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_FALSE(exists("out")) << cause;
  }

  static double secondsOfChildren() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const auto secondsOf = [](timeval time) {
      return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    return secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
  }

  /// Counts processor time, which other tests cannot inflate. A sanitizer takes terabytes of
  /// address space and several times as long, so there only the message counts.
  void expectQuickRefusal(const std::string& arguments, const std::string& cause) {
    const double start = secondsOfChildren();
    EXPECT_THAT(ptxvk(arguments, PTXVK_IS_SANITIZED ? "" : "ulimit -v 3906250;"),
                testing::AnyOf(1, 2))
        << cause;
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_THAT(err, HasSubstr("big."));
    EXPECT_LT(err.size(), 4000U) << cause;
    EXPECT_TRUE(PTXVK_IS_SANITIZED || secondsOfChildren() - start < 5) << cause;
  }
};

TEST_F(Input, PtxAsUsersSaveItGivesTheSameFiles) {
  ASSERT_EQ(ptxvk("translate add.ptx -o clean"), 0) << err;
  std::vector<std::string> forms = savedForms(read("add.ptx"));
  forms.push_back("// \0\0 \n/* \0 */"s + read("add.ptx"));
  for (const std::string& form : forms) {
    write("my données/l'été 1.ptx", form);
    ASSERT_EQ(ptxvk("translate \"my données/l'été 1.ptx\" -o 'é out' --no-cache"), 0) << err;
    EXPECT_TRUE(filesIn("é out/l'été 1") == filesIn("clean/add")) << form;
  }
}

TEST_F(Input, SuiteAsUsersSaveItGivesTheSameResults) {
  write("my données/été 1.ptx", read("add.ptx"));
  writeSuite(replaced(addCase("c", R"("values": [2])"), "add.ptx", "été 1.ptx"));
  std::vector<std::string> forms = savedForms(read("suite.json"));
  forms.push_back(replaced(read("suite.json"), "\"format\"", "\"note\": \"caf\xE9\", \"format\""));
  for (const std::string& form : forms) {
    write("my données/a suite.json", form);
    EXPECT_EQ(ptxvk("compare 'my données/a suite.json' --device reference"), 0) << err;
    EXPECT_THAT(out, HasSubstr("1 passed"));
  }
}

TEST_F(Input, WhatIsNotPtxIsNamedWithItsCause) {
  const std::string clean = read("add.ptx");
  const std::string cubin = "\177ELF\2\1\1\63\7\0\0\0\0\0\0\0\2\0\276\0"s + std::string(300, '\0');
  const std::pair<std::string, std::string> files[] = {
      {"", "empty"},
      {clean.substr(0, clean.size() - 12), "end of the file"},
      {"\xFF\xFE" + asUtf16(clean), "UTF-16"},
      {asUtf16(clean), "UTF-16"},
      {"#include <cuda.h>\n__global__ void k(float* x) { *x += 1; }\n", "CUDA source"},
      {cubin, "cubin"},
      {replaced(clean, "add.f32", "add.fancy.f32"), "fancy"},
      {replaced(clean, "add.f32", "bra NOWHERE; add.f32"), "NOWHERE"},
      {kLfsPointer, "Git LFS"}};
  for (const auto& [contents, cause] : files) {
    write("bad.ptx", contents);
    expectMessage("translate bad.ptx -o out", "bad.ptx", cause);
  }
}

TEST_F(Input, NoTruncationPassesForAModule) {
  const std::string whole = read("add.ptx");
  for (size_t size = 0; size < whole.rfind('}'); size += 7) {
    write("cut.ptx", whole.substr(0, size));
    expectMessage("translate cut.ptx -o out", "cut.ptx", "");
  }
}

TEST_F(Input, WhatIsNotASuiteIsNamedWithItsCause) {
  writeSuite(addCase("c", R"("file": "x.bin")"));
  const std::string clean = read("suite.json");
  const std::pair<std::string, std::string> files[] = {
      {"", "empty"},
      {clean.substr(0, clean.size() / 2), "end of input"},
      {"\xFF\xFE" + asUtf16(clean), "UTF-16"},
      {kLfsPointer, "Git LFS"}};
  for (const auto& [contents, cause] : files) {
    write("bad.json", contents);
    expectMessage("run bad.json --out out", "bad.json", cause);
  }
  write("x.bin", kLfsPointer);
  expectMessage("compare suite.json", "x.bin", "Git LFS");
}

TEST_F(Input, ModulePastALimitIsRefusedQuickly) {
  std::string chain = ".func f0() { trap; }";
  for (int i = 1; i <= 9000; ++i) chain += fmt::format(".func f{}() {{ call f{}; }}", i, i - 1);
  const std::pair<Snippet, std::string> modules[] = {
      {{"call f9000;", chain}, "8192 functions"},
      {{repeated("{", 500000)}, "256"},
      {{"mov.u32 %r1, " + repeated("(", 500000)}, "256"},
      {{"mov.u32 %r1, " + repeated("-", 500000) + "1;"}, "256"},
      {{"", ".global .u32 a[1] = " + repeated("{", 500000)}, "expected a value"},
      {{".local .b8 huge[99000000000]; st.local.u8 [huge], 1;"}, "limit"},
      {{".local .b8 huge[900000000]; mov.u32 %r1, huge; st.local.u8 [%r1], 1;"}, "limit of 524288"},
      {{".shared .b8 huge[900000000]; st.shared.u8 [huge], 1;"}, "limit of 262144"},
      {{"", ".global .u64 a[4294967296][4294967296];"}, "limit"},
      {{"", ".global .u8 a[2][1000000000] = {{1}, {2}};"}, "limit"},
      {{".reg .b32 %many<4000000000>;"}, "registers"},
      {{.moreParameters = ", .param .b8 huge[2000000000]"}, "param"}};
  for (const auto& [snippet, cause] : modules) {
    write("big.ptx", snippet.text());
    expectQuickRefusal("translate big.ptx -o out", cause);
  }
}

TEST_F(Input, LoopsMayNestWithoutLimit) {
  std::string heads;
  std::string tails;
  for (int i = 0; i < 20000; ++i) {
    heads += fmt::format("L{}: add.u32 %r2, %r2, 1;\n", i);
    tails += fmt::format("@%p1 bra L{};\n", 19999 - i);
  }
  write("nest.ptx", Snippet{"ld.param.u32 %r1, [output]; setp.eq.u32 %p1, %r1, 0;" + heads + tails +
                            "st.global.u32 [%r1], %r2;"}
                        .text());
  EXPECT_EQ(ptxvk("translate nest.ptx -o out --no-cache", "PTXVK_VALIDATE=0"), 0) << err;
}

TEST_F(Input, FilePastALimitIsRefusedQuickly) {
  write("big.ptx", read("add.ptx"));
  std::filesystem::resize_file(folder / "big.ptx", uint64_t{5} << 30);
  expectQuickRefusal("translate big.ptx -o out", "limit");
  expectQuickRefusal("run big.ptx --out out", "limit");
  std::filesystem::remove(folder / "big.ptx");

  for (const auto form : {FatEntry::Form::Lz4, FatEntry::Form::Zstandard}) {
    write("big.dll", "MZ" + fatBinary({{std::string(1 << 20, ' '), 75, form, uint64_t{99} << 30}}));
    expectQuickRefusal("translate big.dll -o out", "limit");
  }
  // Each is within the limit, and together they are not.
  write("big.dll",
        "MZ" + repeated(fatBinary({{std::string(64 << 20, ' '), 75, FatEntry::Form::Zstandard}}),
                        1000));
  expectQuickRefusal("translate big.dll -o out", "limit");

  write("big.json", R"({"format": 1, "cases": )" + repeated("[", 500000));
  expectQuickRefusal("run big.json --out out", "nest");
  writeSuite(replaced(addCase("c", R"("fill": 0)"), R"("values": [1])", R"("count": 99000000000)"));
  write("big.json", read("suite.json"));
  expectQuickRefusal("run big.json --out out", "count");
}

}  // namespace
}  // namespace ptxvk::test
