// Captures, and the `cuda` device, for which the stand-in driver serves.
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;

class Capture : public Command {
 protected:
  /// Three launches add 1 to a float, through a pointer in a buffer that the first of them stores.
  void SetUp() override {
    write("chase.ptx",
          Snippet{"ld.param.u64 %a0, [output]; ld.param.u64 %a1, [target]; setp.ne.u64 %p0, %a1, 0;"
                  "@%p0 st.global.u64 [%a0], %a1; ld.global.u64 %a1, [%a0]; ld.global.f32 %f0, "
                  "[%a1]; ld.global.f32 %f1, [step];"
                  "add.f32 %f0, %f0, %f1; st.global.f32 [%a1], %f0;",
                  ".global .f32 step;", 64, 75, ", .param .u64 target"}
              .text());
    const std::string launch =
        R"({"kernel": "k", "grid": [1], "block": [1], "args": [{"buffer": "table"}, )";
    writeSuite(R"({"name": "chase", "module": "chase.ptx", "globals": {"step": {"f32": 1}},
        "buffers": {"table": {"type": "u64", "count": 1}, "x": {"type": "f32", "values": [5, 1]}},
        "expect": [{"buffer": "x", "values": [5, 4]}], "launches": [)" +
               launch + R"({"buffer": "x", "offset": 4}]}, )" + launch + R"({"u64": 0}]}, )" +
               launch + R"({"u64": 0}]}]})");
  }

  int capture(const std::string& flags = "") {
    return ptxvk("exec --capture saved " + flags +
                 " -- '" PTXVK_COMMAND "' compare suite.json --device cuda");
  }
};

TEST_F(Capture, ReplaysPointersInBuffersOnEachDevice) {
  ASSERT_EQ(capture(), 0) << out << err;
  EXPECT_FALSE(exists("saved/unfinished.json"));
  for (const std::string flags : {"", "--device reference", "--against reference"}) {
    EXPECT_EQ(ptxvk("compare saved/suite.json " + flags), 0) << out << err;
    EXPECT_THAT(out, HasSubstr("3 passed"));
  }
  // The module, its variable, the pointer, and four states of `x`.
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "saved/data"), {}), 7);
}

TEST_F(Capture, KeepsTextures) {
  ASSERT_EQ(ptxvk("exec --capture saved --capture-kernel fet -- '" PTXVK_CUDA_CHECK "'"), 0) << err;
  EXPECT_EQ(ptxvk("compare saved/suite.json --device reference --json"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("000002-fetch"));
  EXPECT_THAT(out, HasSubstr(R"("passed": 1)"));
}

TEST_F(Capture, OpensUpToItsLastWholeLaunch) {
  ASSERT_EQ(capture("--capture-launches 2-"), 0) << err;
  const std::string log = read("saved/cases.jsonl");
  write("saved/cases.jsonl", log.substr(0, log.size() - 20));
  EXPECT_EQ(ptxvk("compare saved/suite.json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("1 passed"));
  EXPECT_THAT(err, HasSubstr("cut short"));
}

TEST_F(Capture, KeepsALaunchThatNeverEnded) {
  write("add.ptx", Snippet{"ld.param.u64 %a0, [output]; again: ld.volatile.global.u32 %r0, [%a0];"
                           "setp.ne.u32 %p0, %r0, 0; @%p0 bra again;",
                           "", 64}
                       .text());
  writeSuite(addCase("endless", R"("values": [0])"));
  EXPECT_EQ(ptxvk("exec --capture saved -- '" PTXVK_COMMAND
                  "' compare suite.json --device cuda --timeout 5"),
            1);
  EXPECT_EQ(ptxvk("compare saved/unfinished.json --against reference --timeout 1"), 1) << err;
  EXPECT_THAT(out, HasSubstr("000001-k"));
}

TEST_F(Capture, SaysSoIfItsFilterMatchesNothing) {
  EXPECT_EQ(ptxvk("exec --capture saved --capture-kernel absent -- '" PTXVK_CUDA_CHECK "'"), 0);
  EXPECT_THAT(err, testing::ContainsRegex("nothing was captured.*fetch"));
}

TEST_F(Capture, RefusesABadRangeAndAUsedFolder) {
  EXPECT_EQ(capture("--capture-launches 3-2"), 2);
  EXPECT_FALSE(exists("saved"));
  ASSERT_EQ(capture(), 0) << err;
  EXPECT_EQ(capture(), 2);
  EXPECT_THAT(err, HasSubstr("holds a suite already"));
}

TEST_F(Command, CudaDeviceRunsNarrowModulesWidened) {
  for (const char* suite : {"physics/physics.json", "images/images.json"}) {
    EXPECT_EQ(ptxvk("exec -- '" PTXVK_COMMAND "' compare --device cuda --filter=-32 '" +
                    (conformanceFolder() / suite).string() + "'"),
              0)
        << out << err;
  }
}

}  // namespace
}  // namespace ptxvk::test
