// Threads that wait for each other, and what the runtime provides to kernels. The suites `waits`
// and `forms` have the results of whole kernels.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "tests/support/device.h"
#include "translator/ptx/link.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kPointer = "ld.param.PTR %a1, [output];";
const std::string kShuffle = "shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1;";

bool isScheduled(const std::string& body, const char* profile = "amd", uint32_t architecture = 75) {
  const std::string text = runnableText({.body = body, .architecture = architecture});
  return translated(text, *profileNamed(profile)).glsl.find("lane_state") != std::string::npos;
}

std::string inArm(const std::string& condition, const std::string& code) {
  return fmt::format("{{ {} @%p1 bra skipped; {} skipped: }}", condition, code);
}

std::string repeated(const std::string& code, int times) {
  std::string text;
  while (times-- > 0) text += code;
  return text;
}

/// Odd lanes skip the first round, and even ones the last.
std::string inDifferentRounds(const std::string& code) {
  return "mov.u32 %r0, %t; mov.u32 %r1, 0; and.b32 %r2, %t, 1; mad.lo.u32 %r2, %r2, -2, 2;"
         "again:" +
         inArm("setp.eq.u32 %p1, %r1, %r2;", code) +
         "add.u32 %r1, %r1, 1; setp.lt.u32 %p2, %r1, 3; @%p2 bra again;";
}

TEST(Scheduling, LanesThatHaveMetAtOneInstructionNeedNoSecondMeeting) {
  const std::string vote = "setp.ne.u32 %p3, %r1, 0; vote.sync.ballot.b32 %r3, %p3, -1;";
  const Snippet snippet{
      .body = inDifferentRounds(vote + repeated(kShuffle + "add.u32 %r0, %r0, 1;", 5)),
      .architecture = 75};
  EXPECT_EQ(run(snippet, {.threads = 32}), forThreads(32, [](uint32_t t) { return t + 10; }));
  EXPECT_LE(
      occurrences(translated(runnableText(snippet), *profileNamed("amd")).glsl, "member_mask = 0x"),
      1U);
}

TEST(Scheduling, IsLimitedInKernelsWithHundredsOfMeetingsUnlessMathIsExact) {
  const std::string text = runnableText(
      {.body = inDifferentRounds(repeated(inArm("setp.eq.u32 %p1, %r0, 99;", kShuffle), 260)),
       .architecture = 75});
  for (const MathMode math : {MathMode::Standard, MathMode::Exact}) {
    const std::string glsl = translated(text, *profileNamed("amd"), math).glsl;
    EXPECT_EQ(glsl.find("lane_state") != std::string::npos, math == MathMode::Exact);
  }
}

TEST(Scheduling, ThatIsLimitedReportsAMeetingThatItMissed) {
  // The driver removes these once it knows the block's size, and so compiles quickly.
  const std::string never = "mov.u32 %r1, %ntid.x; setp.ne.u32 %p2, %r1, 7; @%p2 bra past;" +
                            repeated(inArm("setp.eq.u32 %p1, %t, 99;", kShuffle), 260) + "past:";
  const auto runLarge = [&](const std::string& code) {
    return run({.body = "mov.u32 %r0, %t; and.b32 %r2, %t, 1;" + never + code, .architecture = 75},
               {.threads = 32});
  };
  const std::string whenOdd = inArm("setp.eq.u32 %p1, %r2, 0;", kShuffle);
  const std::string whenEven = inArm("setp.ne.u32 %p1, %r2, 0;", kShuffle);
  EXPECT_EQ(runLarge(kShuffle), forThreads(32, [](uint32_t t) { return t ^ 1; }));
  // Lanes that are on their way to exit are not waited for.
  EXPECT_EQ(runLarge(inArm("setp.ge.u32 %p1, %t, 16;", kShuffle) +
                     inArm("setp.ge.u32 %p1, %t, 8;", kShuffle)),
            forThreads(32, [](uint32_t t) { return t >= 8 && t < 16 ? t ^ 1 : t; }));
  for (const std::string& code : {whenOdd + kShuffle, whenOdd + whenEven})
    EXPECT_THAT([&] { runLarge(code); },
                ThrowsMessage<runtime::KernelError>(HasSubstr("--math exact")));
}

TEST(Scheduling, LeavesLanesThatStayTogetherAlone) {
  const std::string byLane = "setp.lt.u32 %p1, %t, 5;";
  EXPECT_TRUE(isScheduled(inArm(byLane, kShuffle) + kShuffle));
  EXPECT_FALSE(isScheduled(inArm(byLane, kShuffle) + kShuffle, "amd", 60));
  EXPECT_FALSE(isScheduled(kShuffle + inArm(byLane, kShuffle)));
  EXPECT_FALSE(isScheduled(inArm("setp.lt.u32 %p1, %t, 64;", kShuffle) + kShuffle));
  EXPECT_FALSE(isScheduled(inArm("vote.sync.any.pred %p1, %p2, -1;", kShuffle) + kShuffle));
  // Lanes that took different arms here would deadlock at the vote.
  EXPECT_FALSE(
      isScheduled(inArm(byLane, kShuffle) + kShuffle + "vote.sync.any.pred %p2, %p1, -1;"));
  const std::string amongVoters = inArm("", "shfl.sync.idx.b32 %r0, %r0, 5, 31, %r5;");
  EXPECT_FALSE(
      isScheduled(byLane + "vote.sync.ballot.b32 %r5, !%p1, -1;" + amongVoters + amongVoters));
  const std::string inTile = inArm("", "shfl.sync.bfly.b32 %r0, %r0, 1, 31, %r5;");
  EXPECT_FALSE(
      isScheduled("mov.u32 %r4, %laneid; and.b32 %r4, %r4, 24; shl.b32 %r5, 255, %r4;"
                  "setp.eq.u32 %p1, %r4, 8;" +
                  inTile + inTile));
}

TEST(Scheduling, SaysWhenItCountsOnTheWidthOfTheBlock) {
  const auto multipleFor = [](const std::string& condition) {
    return translated(runnableText({inArm(condition, kShuffle) + kShuffle}))
        .manifest.blockWidthMultiple;
  };
  EXPECT_EQ(multipleFor("mov.u32 %r1, %tid.y; setp.eq.u32 %p1, %r1, 0;"), 32U);
  EXPECT_EQ(multipleFor("mov.u32 %r1, %ctaid.y; setp.eq.u32 %p1, %r1, 0;"), 1U);
  EXPECT_EQ(multipleFor("setp.eq.u32 %p1, %t, 0;"), 1U);
}

TEST(Scheduling, TellsWaitsFromLoopsThatEndByThemselves) {
  const auto loop = [](const std::string& round) {
    return kPointer + "mov.u32 %r1, 0; again: " + round + " @%p1 bra again;";
  };
  const std::string lock = loop("atom.global.cas.b32 %r2, [%a1], 0, 1; setp.ne.u32 %p1, %r2, 0;");
  EXPECT_TRUE(isScheduled(lock));
  EXPECT_FALSE(isScheduled(lock, "amd", 60));
  EXPECT_TRUE(isScheduled(lock, "amd-wave64", 60));
  const std::string poll = loop("ld.volatile.global.u32 %r2, [%a1]; setp.eq.u32 %p1, %r2, 0;");
  EXPECT_FALSE(isScheduled(poll));
  EXPECT_TRUE(isScheduled(poll, "lavapipe"));
  for (const char* round :
       {"mov.u32 %r2, %r1; add.u32 %r3, %r2, %t; atom.global.cas.b32 %r1, [%a1], %r2, %r3;"
        "setp.ne.u32 %p1, %r1, %r2;",
        "atom.global.add.u32 %r2, [%a1], 1; setp.lt.u32 %p1, %r2, 100;",
        "ld.volatile.global.u32 %r2, [%a1]; bar.sync 0; setp.eq.u32 %p1, %r2, 0;"})
    EXPECT_FALSE(isScheduled(loop(round), "lavapipe")) << round;
}

TEST(Scheduling, KeepsTheLanesOfOldTargetsInStep) {
  // The first lane of the first warp waits for the second warp, and its own warp waits for it.
  const Snippet waiting{.body = R"(
    st.shared.u32 [flag], 0; bar.sync 0;
    setp.ne.u32 %p1, %t, 32; @%p1 bra other;
    st.volatile.shared.u32 [flag], 7;
  other:
    setp.ne.u32 %p1, %t, 0; @%p1 bra together;
  again:
    ld.volatile.shared.u32 %r1, [flag]; setp.eq.u32 %p2, %r1, 0; @%p2 bra again;
  together:
    selp.u32 %r1, %t, %r1, %p1; shfl.idx.b32 %r0, %r1, 0, 31;)",
                        .declarations = ".shared .u32 flag;",
                        .architecture = 50};
  EXPECT_EQ(run(waiting, {.threads = 64}),
            forThreads(64, [](uint32_t t) { return t < 32 ? 7 : 32; }));
}

const std::string kHeap =
    ".extern .func (.param .PTR p) malloc(.param .PTR size); .extern .func free(.param .PTR p);";

TEST(Heap, ServesPointersOfEitherWidth) {
  for (const uint32_t bits : {32U, 64U}) {
    const Snippet allocating{R"(
      call (%a1), malloc, (20); st.u32 [%a1+16], %t; bar.sync 0;
      ld.u32 %r0, [%a1+16]; cvt.u32.PTR %r1, %a1; and.b32 %r1, %r1, 15; add.u32 %r0, %r0, %r1;
      call free, (%a1); call free, (0);)",
                             kHeap, bits};
    EXPECT_EQ(run(allocating, {.threads = 256}), forThreads(256, [](uint32_t t) { return t; }));
  }
}

TEST(Heap, ReportsAFreeOfWhatIsNoBlock) {
  EXPECT_THAT(
      [] {
        run({"call (%a1), malloc, (20); call free, (%a1); call free, (%a1);", kHeap});
      },
      ThrowsMessage<runtime::KernelError>(HasSubstr("pointer")));
}

TEST(DynamicStack, ReportsAnOverflow) {
  EXPECT_THAT([] { run({"alloca.PTR %a1, 9000; st.local.u32 [%a1], %t;"}); },
              ThrowsMessage<runtime::KernelError>(HasSubstr("--stack-size")));
}

TEST(Printf, CopiesStringsFromEverySpaceAsTheyAreAtTheCall) {
  for (const uint32_t bits : {32U, 64U}) {
    // The format is "%s%*s%s." and the shared string has 600 letters.
    const Snippet printing{fmt::format(R"(
      .local .align 8 .b8 values[32], format[12], word[4];
      st.local.u32 [format], 0x2a257325; st.local.u32 [format+4], 0x2e732573;
      st.local.u32 [format+8], 0; st.local.u32 [word], 0x6261;
      mov.u32 %r1, 0;
    fill:
      st.shared.u8 letters[%r1], 120; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 600; @%p1 bra fill;
      st.shared.u8 letters[600], 0;
      cvta.local.PTR %a1, word; st.local.PTR [values], %a1; st.local.u32 [values+{0}], 3;
      cvta.global.PTR %a1, changing; st.local.PTR [values+{1}], %a1;
      cvta.shared.PTR %a1, letters; st.local.PTR [values+{2}], %a1;
      cvta.local.PTR %a2, format; cvta.local.PTR %a3, values;
      call (%r0), vprintf, (%a2, %a3);
      st.global.u8 [changing], 63;)",
                                       bits / 8, bits / 4, 3 * bits / 8),
                           ".extern .func (.param .b32 n) vprintf(.param .PTR a, .param .PTR b);"
                           ".shared .b8 letters[601]; .global .b8 changing[2] = {103, 0};",
                           bits};
    std::string printed;
    const runtime::Printer usual =
        std::exchange(sharedContext().print, [&](std::string_view text) { printed += text; });
    EXPECT_EQ(run(printing), Words{4});
    sharedContext().print = usual;
    EXPECT_EQ(printed, "ab  g" + std::string(600, 'x') + '.');
  }
}

TEST(Linking, NamesTheUnitAndTheLineOfAnError) {
  const std::string header = ".version 7.0\n.target sm_80\n.address_size 64\n";
  const auto errorsIn = [&](const std::string& first, const std::string& second) {
    const SourceFile linked =
        link(std::array<SourceFile, 2>{{{"a.ptx", header + first}, {"b\n.ptx", second}}});
    EXPECT_EQ(unitsOf(linked).at(1).text, second + '\n');
    return describe(linked, findLinkErrors(linked.text, linked.text.size()));
  };
  const std::string function = ".visible .func f() { ret; }";
  const std::string caller = ".extern .func f();\n.visible .entry k() { call f; }";
  EXPECT_EQ(errorsIn(caller, header + function), "");
  EXPECT_THAT(errorsIn(function, header + function),
              HasSubstr("b?.ptx:4:16: error: 'f' is defined twice"));
  EXPECT_THAT(errorsIn(caller, header + ".func f() { ret; }"),
              HasSubstr("a.ptx:5:23: error: cannot call 'f'"));
  EXPECT_THAT(errorsIn(caller, header + ".visible .func f(.param .b32 a) { ret; }"),
              HasSubstr("declared differently"));
  EXPECT_THAT(errorsIn("", ".version 7.0\n.target sm_80\n.address_size 32"),
              HasSubstr(".address_size"));
}

}  // namespace
}  // namespace ptxvk::test
