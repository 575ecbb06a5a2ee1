// Kernels go by their C++ names. No name reaches outside the output folder, becomes code, or takes
// another's files.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "tests/support/command.h"
#include "translator/abi/output_names.h"
#include "translator/demangle.h"

namespace ptxvk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

const std::vector<std::string> kCppKernels{"_Z4skinILi2EEvPf",   "_Z4skinILi4EEvPf",
                                           "_ZN5cloth5relaxEPf", "_ZN5cloth5relaxEPi",
                                           "_ZN4rope4stepEv",    "_Z4stepv"};

std::string moduleWithKernels(const std::vector<std::string>& symbols) {
  std::string text = ".version 6.0\n.target sm_30\n";
  for (const std::string& symbol : symbols) text += fmt::format(".entry {}() {{ ret; }}\n", symbol);
  return text;
}

TEST(SymbolsCalled, TakesASymbolAWholeNameOrAShortenedOne) {
  const auto called = [](const char* name) { return symbolsCalled(name, kCppKernels); };
  const auto& symbols = kCppKernels;
  EXPECT_THAT(called("_Z4skinILi2EEvPf"), ElementsAre(symbols[0]));
  EXPECT_THAT(called("skin< 4 >"), ElementsAre(symbols[1]));
  EXPECT_THAT(called("skin"), ElementsAre(symbols[0], symbols[1]));
  EXPECT_THAT(called("relax"), ElementsAre(symbols[2], symbols[3]));
  EXPECT_THAT(called("cloth::relax(int *)"), ElementsAre(symbols[3]));
  EXPECT_THAT(called("relax(float*)"), ElementsAre(symbols[2]));
  EXPECT_THAT(called("rope::step"), ElementsAre(symbols[4]));
  EXPECT_THAT(called("step"), ElementsAre(symbols[5]));
  for (const char* miss : {"", "kin", "ski", "cloth", "skin<3>", "oth::relax"})
    EXPECT_THAT(called(miss), IsEmpty()) << miss;
  EXPECT_THAT(symbolsCalled("step", std::vector<std::string>{"_Z4stepv", "step"}),
              ElementsAre("step"));
}

TEST(ListCandidates, TellsOverloadsApartAndCutsALongListShort) {
  EXPECT_EQ(
      listCandidates(kCppKernels),
      "'skin<2>', 'skin<4>', 'cloth::relax(float*)', 'cloth::relax(int*)', 'rope::step', 'step'");
  EXPECT_EQ(listCandidates({}), "none");
  std::vector<std::string> many(30);
  for (size_t i = 0; i < many.size(); ++i) many[i] = fmt::format("k{}", i);
  EXPECT_THAT(listCandidates(many), testing::EndsWith("'k23' and 6 more"));
}

TEST(CSymbols, DifferEvenFromOneThatImitatesAHash) {
  std::vector<KernelInModule> kernels{{"a_b", "c"}, {"a", "b_c"}, {"a", "other"}};
  const std::vector<std::string> first = cSymbolsFor(kernels);
  EXPECT_EQ(first[2], "ptx_a_other");
  EXPECT_THAT(cSymbolsFor(std::vector{kernels[1], kernels[0]}), ElementsAre(first[1], first[0]));
  kernels.push_back({"a", first[0].substr(std::string("ptx_a_").size())});
  const std::vector<std::string> second = cSymbolsFor(kernels);
  EXPECT_EQ(std::set(second.begin(), second.end()).size(), kernels.size());
}

class CppNames : public Command {
 protected:
  void SetUp() override {
    Command::SetUp();
    write("m.ptx", moduleWithKernels(kCppKernels));
  }
};

TEST_F(CppNames, ChooseTheKernelsToTranslate) {
  ASSERT_EQ(ptxvk("translate add.ptx m.ptx -o out --kernel skin --kernel rope::step"), 0) << err;
  EXPECT_EQ(filesIn("out").size(), 9U);
  for (const size_t index : {0, 1, 4}) EXPECT_TRUE(exists("out/m/" + kCppKernels[index] + ".spv"));
  ASSERT_EQ(ptxvk("cache warm m.ptx --kernel 'skin<4>'"), 0) << err;
  EXPECT_THAT(out, HasSubstr("Translated 1 of 1 kernels"));
  ASSERT_EQ(ptxvk("init m.ptx -o suite.json --kernel 'skin<4>'"), 0) << err;
  EXPECT_EQ(occurrences(read("suite.json"), R"("kernel")"), 1U);
  EXPECT_THAT(read("suite.json"), HasSubstr(kCppKernels[1]));
}

TEST_F(CppNames, AMissListsTheCandidates) {
  for (const std::string command : {"translate -o out", "init -o suite.json", "cache warm"}) {
    EXPECT_EQ(ptxvk(command + " m.ptx --kernel step --kernel fold"), 2) << command;
    EXPECT_THAT(err,
                HasSubstr("no input has a kernel 'fold'; the kernels are 'skin<2>', 'skin<4>', "));
  }
  EXPECT_EQ(ptxvk("translate m.ptx -o out --kernel 'Skin<3>'"), 2);
  EXPECT_THAT(err, HasSubstr("the closest are 'skin<2>', 'skin<4>'\n"));
}

TEST_F(CppNames, InspectShowsThemBesideTheSymbols) {
  ASSERT_EQ(ptxvk("inspect m.ptx"), 0) << err;
  EXPECT_THAT(out, HasSubstr("  kernel skin<4>\n    symbol _Z4skinILi4EEvPf\n"));
}

TEST_F(CppNames, NameIsThatOfTheFilesAndTheSymbols) {
  ASSERT_EQ(ptxvk("translate m.ptx -o out --header --kernel 'skin<4>' --name skin --kernel step "
                  "--name advance"),
            0)
      << err;
  EXPECT_EQ(filesIn("out").size(), 8U);
  EXPECT_THAT(read("out/m/skin.json"), HasSubstr(kCppKernels[1]));
  write("use.c", R"(#include <stdio.h>
#include "out/m/advance.h"
#include "out/m/skin.h"
int main(void) { printf("%s %s %x", skin_info.name, advance_info.name, skin_spirv[0]); })");
  ASSERT_EQ(shell("gcc use.c -o use && ./use"), 0) << err;
  EXPECT_EQ(out, "skin<4> step 7230203");
}

TEST_F(CppNames, NameMustBeAnIdentifierOfOneKernel) {
  write("twin.ptx", read("m.ptx"));
  const std::pair<const char*, const char*> cases[] = {
      {"--kernel skin --name a", "give --kernel one of 'skin<2>', 'skin<4>'"},
      {"--name a", "needs one kernel"},
      {"twin.ptx --kernel step --name a", "the modules m and twin both have 'step'"},
      {"--kernel step --kernel rope::step --name a", "one --name for each --kernel"},
      {"--kernel step --kernel rope::step --name a --name a", "given twice"},
      {"--kernel step --kernel _Z4stepv --name a --name b", "cannot be named both 'a' and 'b'"},
      {"--kernel step --name ../a", "no C identifier"},
      {"--kernel step --name 4a", "no C identifier"},
      {"--kernel step --name ptxvk_kernel", "ptxvk's own names"}};
  for (const auto& [flags, message] : cases) {
    EXPECT_EQ(ptxvk(fmt::format("translate -o out m.ptx {}", flags)), 2) << flags;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_FALSE(exists("out"));
  }
}

class HostileNames : public Command {
 protected:
  static std::string withBuffer(const std::string& name) {
    std::string text = addCase("c", R"("fill": 0)");
    for (size_t at = text.find("\"x\""); at != std::string::npos; at = text.find("\"x\""))
      text.replace(at + 1, 1, name);
    return text;
  }
};

TEST_F(HostileNames, KernelsThatLookAlikeKeepTheirOwnFilesAndSymbols) {
  const std::vector<std::string> names{"a_b",  "a$b",         "a__b", "A_b", "%a_b",
                                       "main", "gl_Position", "int",  "b",   "b_spirv"};
  std::string module = ".version 6.0\n.target sm_30\n";
  for (const std::string& name : names)
    module += fmt::format(
        ".entry {}(.param .u32 void) {{ .reg .u32 for; ld.param.u32 for, [void]; st.global.u32 "
        "[for], for; }}\n",
        name);
  write("m.ptx", module);
  write("M.ptx", module);
  ASSERT_EQ(ptxvk("translate m.ptx M.ptx -o out --header"), 0) << err;
  std::string includes;
  for (const auto& entry : filesIn("out")) {
    if (entry.first.ends_with(".h")) includes += fmt::format("#include \"out/{}\"\n", entry.first);
  }
  EXPECT_EQ(filesIn("out").size(), names.size() * 8);
  write("all.c", includes);
  EXPECT_EQ(shell("gcc -fsyntax-only all.c"), 0) << err;
}

TEST_F(HostileNames, KernelsWhoseSymbolsWouldBeTheSameGetDifferentOnes) {
  write("a.ptx", moduleWithKernels({"b_c", "x$y", "x_24y", "k", "k_push", "k_host", "k_first"}));
  write("a_b.ptx", moduleWithKernels({"c"}));
  ASSERT_EQ(ptxvk("translate a.ptx a_b.ptx -o out --header"), 0) << err;
  EXPECT_EQ(shell(R"(printf '#include "%s"\n' out/*/*.h >all.c && gcc -fsyntax-only all.c)"), 0)
      << err;
  ASSERT_EQ(ptxvk("translate a_b.ptx a.ptx -o alone --header --kernel c"), 0) << err;
  EXPECT_EQ(read("alone/a_b/c.h"), read("out/a_b/c.h"));
}

TEST_F(HostileNames, FileNamesAndStringsStayText) {
  const std::string name = "*\\\n#error planted \"%s{}";
  write(name + ".ptx",
        Snippet{".loc 1 1 1\n.pragma \"*/ planted \\\\\"; ret;", ".file 1 \"*/ planted\""}.text());
  ASSERT_EQ(ptxvk("translate *planted*.ptx -o out --header"), 0) << err;
  EXPECT_THAT(read("out/" + name + "/k.comp"), Not(HasSubstr("planted")));
  write("k.h", read("out/" + name + "/k.h"));
  EXPECT_EQ(shell("gcc -fsyntax-only -x c k.h"), 0) << err;
}

TEST_F(HostileNames, ModulesOfDotsStayInTheOutputFolder) {
  write("in/...ptx", read("add.ptx"));
  write("in/..ptx", read("add.ptx"));
  ASSERT_EQ(ptxvk("translate in/...ptx in/..ptx -o deep/out"), 0) << err;
  EXPECT_EQ(filesIn("deep").size(), 6U);
  EXPECT_EQ(filesIn("deep/out").size(), 6U);
}

TEST_F(HostileNames, KernelNameCannotHoldAPath) {
  write("m.ptx", ".version 6.0\n.target sm_30\n.entry ../../k() { ret; }\n.entry a/b() { ret; }\n");
  EXPECT_EQ(ptxvk("translate m.ptx -o deep/out"), 1);
  EXPECT_FALSE(exists("deep"));
}

TEST_F(HostileNames, BuffersOfDotsStayInTheirCasesFolder) {
  for (const char* name : {"..", ".", ""}) {
    writeSuite(withBuffer(name));
    ASSERT_EQ(ptxvk("run suite.json --out deep/out --device reference"), 0) << err;
  }
  EXPECT_THAT(filesIn("deep"),
              testing::ElementsAre(Key("out/c/...bin"), Key("out/c/..bin"), Key("out/c/.bin")));
}

TEST_F(HostileNames, CaseOrBufferNameCannotHoldAPathOrRepeat) {
  std::vector<std::string> suites{addCase("c", R"("fill": 0)") + ',' +
                                  addCase("c", R"("fill": 0)")};
  const std::string absolute = folder / "deep/absolute";
  for (const char* name : {"..", ".", "", R"(a\nb)"})
    suites.push_back(addCase(name, R"("fill": 0)"));
  for (const char* name : {"../up", absolute.c_str(), "a/b", R"(a\\b)", R"(a\u0000b)"}) {
    suites.push_back(addCase(name, R"("fill": 0)"));
    suites.push_back(withBuffer(name));
  }
  for (const std::string& cases : suites) {
    writeSuite(cases);
    EXPECT_EQ(ptxvk("run suite.json --out deep/out --device reference"), 2) << cases;
    EXPECT_FALSE(exists("deep"));
  }
}

TEST_F(HostileNames, TwinsInAFolderThatIgnoresCapitalsAreRefused) {
  // The link makes two names one folder, as such a file system would.
  writeSuite(addCase("twin", R"("fill": 0)") + ',' + addCase("TWIN", R"("fill": 0)"));
  ASSERT_EQ(shell("mkdir -p out/twin && ln -s twin out/TWIN"), 0);
  EXPECT_EQ(ptxvk("run suite.json --out out --device reference"), 2);
  EXPECT_THAT(err, HasSubstr("out/TWIN/x.bin would replace out/twin/x.bin"));
}

}  // namespace
}  // namespace ptxvk::test
