#include <gmock/gmock.h>

#include <cstring>

#include "runtime/core/error.h"
#include "runtime/suite/runner.h"
#include "tests/support/device.h"
#include "tools/compare/difference.h"
#include "tools/compare/reference/executor.h"

namespace ptxvk::test {
namespace {

namespace suite = runtime::suite;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> suitePaths() {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(conformanceFolder())) {
    if (entry.path().extension() == ".json") paths.push_back(entry.path().string());
  }
  return paths;
}

TEST(ReferenceSuites, AllPassAndOnlyOneKernelRaces) {
  std::vector<std::string> warnings;
  suite::Runner runner(reference::makeExecutor(
      {.warn = [&](std::string_view text) { warnings.emplace_back(text); }}));
  size_t cases = 0;
  for (const std::string& path : suitePaths()) {
    for (const suite::Case& testCase : suite::readSuite(path, suite::References::Required).cases) {
      ++cases;
      const suite::Outcome outcome = runner.run(testCase);
      EXPECT_EQ(outcome.error, "") << testCase.name;
      for (size_t i = 0; i < outcome.results.size(); ++i) {
        const suite::Expectation& expected = testCase.expectations[i];
        const auto difference =
            compare::findDifference(expected, outcome.results[i], expected.reference->load());
        EXPECT_EQ(difference.wrong, 0U) << testCase.name << ": " << difference.describe();
      }
    }
  }
  EXPECT_GE(cases, 2305U);
  // Clang moved a load of the kernel's flag above the barrier that guards it.
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("last_block.32.ptx:116")));
  // Cooperative groups clear single bits of a fresh shared word, and `-G` copies padding.
  const auto isOfCooperativeGroups =
      testing::AllOf(testing::ContainsRegex("tile-of-several-warps|reserved-shared-offset"),
                     HasSubstr("uninitialised"));
  EXPECT_THAT(warnings,
              testing::Each(testing::AnyOf(HasSubstr("last_block"), isOfCooperativeGroups)));
}

/// A snippet's body starts on line 8, with %r1 = %tid.x and %a0 pointing to 64 words of zeros.
class Reference : public testing::Test {
 protected:
  void load(Snippet snippet) {
    snippet.body = "mov.u32 %r1, %tid.x; ld.param.PTR %a0, [output];\n" + snippet.body;
    settings.warn = [this](std::string_view text) { warnings.emplace_back(text); };
    executor = reference::makeExecutor(settings);
    executor->load(runtime::Program({"test.ptx", snippet.text()}));
  }

  Words launch(uint32_t threads, uint32_t blocks = 1) {
    executor->clear();
    const uint64_t pointer = executor->create("out", suite::Buffer{ir::Type::U32, {.size = 256}});
    runtime::Bytes argument(executor->program().module().addressSize / 8);
    std::memcpy(argument.data(), &pointer, argument.size());
    executor->prepare("k");
    executor->launch("k", {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}}, {argument});
    Words words(64);
    std::memcpy(words.data(), executor->read({.name = "out"}).data(), 256);
    return words;
  }

  std::string faultOf(const Snippet& snippet, uint32_t threads, uint32_t blocks = 1) {
    load(snippet);
    try {
      launch(threads, blocks);
    } catch (const runtime::KernelError& error) {
      return error.what();
    }
    return "";
  }

  std::vector<std::string> warningsOf(const std::string& body, uint32_t threads,
                                      uint32_t architecture = 75) {
    warnings.clear();
    load({body, ".shared .align 4 .b32 s[64];", 32, architecture});
    launch(threads);
    return warnings;
  }

  reference::Settings settings;
  std::vector<std::string> warnings;
  std::unique_ptr<suite::Executor> executor;
};

TEST_F(Reference, NamesTheLineAndThreadOfAnAccessOutOfRange) {
  for (const uint32_t addressSize : {32, 64}) {
    const Snippet kernel{
        "mov.u32 %r2, %ctaid.x; mad.lo.u32 %r2, %r2, 40, %r1; cvt.PTR.u32 %a1, %r2; mad.lo.PTR "
        "%a1, %a1, 4, %a0;\n"
        "st.global.u32 [%a1], 1;",
        "", addressSize};
    EXPECT_THAT(
        faultOf(kernel, 40, 2),
        testing::ContainsRegex(
            R"(^test.ptx:9: thread \(24,0,0\) of block \(1,0,0\): the store of 4 bytes at global address 0x[0-9a-f]+ is out of range)"));
  }
  EXPECT_THAT(faultOf({"ld.shared.u32 %r2, [s+8];", ".shared .b32 s[2];"}, 1),
              HasSubstr("shared address 0x8 is out of range (byte 8 of the shared variable 's'"));
  EXPECT_THAT(faultOf({".local .b32 l[2]; st.local.u32 [l+-4], 1;"}, 1),
              HasSubstr("is out of range"));
}

TEST_F(Reference, ReportsMisalignedAccessesAndStoresToConstants) {
  EXPECT_THAT(faultOf({"ld.global.v2.u32 {%r2, %r3}, [%a0+4];"}, 1), HasSubstr("is misaligned"));
  EXPECT_THAT(faultOf({"cvta.const.u32 %a1, c; st.u32 [%a1], 1;", ".const .b32 c;"}, 1),
              HasSubstr("read-only"));
}

TEST_F(Reference, ReportsDeadlocks) {
  EXPECT_THAT(faultOf({"shr.u32 %r2, %r1, 5; bar.sync %r2;"}, 64),
              HasSubstr("test.ptx:8: thread (0,0,0) of block (0,0,0): deadlock: barrier 0"));
  EXPECT_THAT(faultOf({"setp.eq.u32 %p1, %r1, 0; @%p1 bra other; bar.warp.sync -1; ret;\n"
                       "other: vote.sync.any.pred %p2, %p1, -1;"},
                      32),
              HasSubstr("deadlock: not all the lanes of the mask 0xffffffff"));
}

TEST_F(Reference, StopsAKernelThatNeverEnds) {
  settings.stepLimit = 10000;
  EXPECT_THAT(
      faultOf({"again: ld.volatile.u32 %r2, [%a0]; setp.eq.u32 %p1, %r2, 0; @%p1 bra again;"}, 1),
      HasSubstr("may never end"));
}

TEST_F(Reference, LetsABlockWaitForALaterOne) {
  load(
      {"mov.u32 %r2, %ctaid.x; setp.eq.u32 %p1, %r2, 2; @%p1 st.volatile.u32 [%a0], 1;"
       "again: ld.volatile.u32 %r2, [%a0]; setp.eq.u32 %p1, %r2, 0; @%p1 bra again;"
       "red.add.u32 [%a0+4], 1;"});
  EXPECT_EQ(launch(1, 3)[1], 3U);
}

TEST_F(Reference, WarnsOfARaceOnceAndStillGivesResults) {
  load(
      {"shl.b32 %r2, %r1, 2; mov.u32 %r3, s; add.u32 %r3, %r3, %r2; st.shared.u32 [%r3], 7;\n"
       "ld.shared.u32 %r4, [s]; add.u32 %a0, %a0, %r2; st.global.u32 [%a0], %r4;",
       ".shared .b32 s[64];"});
  EXPECT_EQ(launch(64, 2), Words(64, 7));
  launch(64);
  EXPECT_THAT(warnings,
              ElementsAre("test.ptx:9: thread (1,0,0) of block (0,0,0): the load at shared address "
                          "0x0 (byte 0 of the shared variable 's', which has 256 bytes) races with "
                          "the store by thread (0,0,0) on line 8"));
}

TEST_F(Reference, SeesNoRaceWhereAccessesAreOrdered) {
  const std::string first = "setp.eq.u32 %p1, %r1, 0; @%p1 st.shared.u32 [s], 7;";
  const std::string load = "ld.shared.u32 %r4, [s];";
  EXPECT_THAT(warningsOf(first + "bar.sync 0;" + load, 64), IsEmpty());
  EXPECT_THAT(warningsOf(first + "bar.warp.sync -1;" + load, 32), IsEmpty());
  EXPECT_THAT(warningsOf(first + "bar.warp.sync -1;" + load, 64), ElementsAre(HasSubstr("races")));
  // Before sm_70, the lanes of a warp are in lockstep.
  EXPECT_THAT(warningsOf(first + load, 32, 30), IsEmpty());
  EXPECT_THAT(warningsOf(first + load, 64, 30), ElementsAre(HasSubstr("races")));
}

TEST_F(Reference, VolatileAndAtomicAccessesAreNotRaces) {
  EXPECT_THAT(warningsOf("st.volatile.shared.u32 [s], %r1; ld.volatile.shared.u32 %r2, [s]; "
                         "atom.shared.add.u32 %r2, [s], 1;",
                         64),
              IsEmpty());
}

TEST_F(Reference, WarnsOfUninitialisedReads) {
  EXPECT_THAT(
      warningsOf(
          "st.shared.u8 [s], 1; ld.shared.u32 %r2, [s];\n.local .b32 l; ld.local.u32 %r2, [l];", 1),
      ElementsAre(HasSubstr(":8: thread (0,0,0) of block (0,0,0): the load of 4 bytes at shared "
                            "address 0x0 reads uninitialised"),
                  HasSubstr(":9: thread (0,0,0) of block (0,0,0): the load of 4 bytes at local")));
}

TEST_F(Reference, ReversesTheOrderOfBlocksWarpsAndLanes) {
  const Snippet kernel{
      "mov.u32 %r2, %ctaid.x; mad.lo.u32 %r2, %r2, 40, %r1; atom.global.exch.b32 %r3, [%a0], %r2;"};
  load(kernel);
  EXPECT_EQ(launch(40, 3)[0], 119U);
  settings.order = reference::Order::Reversed;
  load(kernel);
  EXPECT_EQ(launch(40, 3)[0], 0U);
}

TEST_F(Reference, GivesVariablesTheirInitialValuesForEachCase) {
  load({"atom.global.add.u32 %r2, [g], 1; st.global.u32 [%a0], %r2;", ".global .u32 g = 5;"});
  EXPECT_EQ(launch(1)[0], 5U);
  EXPECT_EQ(launch(1)[0], 5U);
}

TEST_F(Reference, RefusesWhatIsUndefinedOrUnbound) {
  EXPECT_THAT(faultOf({"call missing, ();", ".extern .func missing();"}, 1),
              HasSubstr("test.ptx:8:1: error: the module does not define 'missing'"));
  EXPECT_THAT(
      faultOf({"tex.1d.v4.u32.s32 {%r2, %r3, %r4, %r5}, [t, {%r1}];", ".global .texref t;"}, 1),
      HasSubstr("uses the .texref 't'"));
  EXPECT_THAT(faultOf({""}, 1025), HasSubstr("cannot launch 'k'"));
}

}  // namespace
}  // namespace ptxvk::test
