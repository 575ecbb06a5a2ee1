// No name reaches outside the output folder, becomes code, or takes another's files.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Key;
using testing::Not;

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
