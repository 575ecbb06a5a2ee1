// Warps and barriers.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/core/error.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

const std::string kSlots = ".shared .align 4 .u32 slots[128];";
/// %r10 is the thread's own slot, and %r11 that of its twin in the other warp.
const std::string kPointers =
    "mov.u32 %r9, slots; mad.lo.u32 %r10, %t, 4, %r9; xor.b32 %r11, %t, 32; mad.lo.u32 %r11, %r11, "
    "4, %r9;";

/// Warps of 2, 4 and 8 lanes are to lavapipe's subgroups of 8 as 32 lanes are to subgroups of 128,
/// 64 and 32.
class Warps : public testing::TestWithParam<uint32_t> {
 protected:
  static Launch launch(uint32_t threads) {
    return {.threads = threads, .adjust = [](Target& target) { target.warpSize = GetParam(); }};
  }
};

INSTANTIATE_TEST_SUITE_P(Sizes, Warps, testing::Values(2, 4, 8, 32));

TEST_P(Warps, ShufflesFollowTheModel) {
  const uint32_t size = GetParam();
  const std::vector<std::pair<std::string, std::function<uint32_t(uint32_t, uint32_t)>>> modes{
      {"up", [](uint32_t lane, uint32_t b) { return lane - b; }},
      {"down", [](uint32_t lane, uint32_t b) { return lane + b; }},
      {"bfly", [](uint32_t lane, uint32_t b) { return lane ^ b; }},
      {"idx", [](uint32_t, uint32_t b) { return b; }}};
  for (const auto& mode : modes) {
    // Each constant amount, and then one that differs by lane.
    std::string body = "mul.lo.u32 %r2, %t, 5;";
    for (uint32_t b = 0; b <= size; ++b) {
      body += fmt::format(
          "shfl.sync.{}.b32 %r1|%p1, %t, {}, {}, -1; @%p1 add.u32 %r1, %r1, 100; mad.lo.u32 %r0, "
          "%r0, 31, %r1;",
          mode.first, b < size ? std::to_string(b) : "%r2", mode.first == "up" ? 0 : size - 1);
    }
    EXPECT_EQ(
        run({body}, launch(64)),
        forThreads(64,
                   [&](uint32_t t) {
                     uint32_t hash = 0;
                     for (uint32_t b = 0; b <= size; ++b) {
                       const uint32_t source = mode.second(t % size, b < size ? b : t * 5 % size);
                       hash = hash * 31 + (source < size ? t / size * size + source + 100 : t);
                     }
                     return hash;
                   }))
        << mode.first;
  }
}

TEST_P(Warps, AllLanesReadAWordBeforeTheFirstChangesIt) {
  const uint32_t size = GetParam();
  for (const char* space : {"global", "shared"}) {
    const std::string body = fmt::format(
        "mov.u32 %r5, %tid.x; div.u32 %r1, %r5, {0}; rem.u32 %r2, %r5, {0}; mov.u32 %r3, words;"
        "mad.lo.u32 %r3, %r1, 4, %r3; setp.eq.u32 %p1, %r2, 0; @%p1 st.{1}.u32 [%r3], 5;"
        "bar.warp.sync -1; setp.gt.u32 %p2, %r1, 9; @%p2 bra END;"
        "ld.{1}.u32 %r0, [%r3]; @%p1 st.{1}.u32 [%r3], 6; END:",
        size, space);
    EXPECT_EQ(run({body, fmt::format(".{} .align 4 .b8 words[8];", space)}, launch(2 * size)),
              Words(size_t{2} * size, 5));
  }
}

TEST_P(Warps, BallotSeesOnlyActiveLanesOfAPartialWarp) {
  const uint32_t size = GetParam();
  EXPECT_EQ(run({.body = "and.b32 %r1, %t, 1; setp.eq.u32 %p1, %r1, 0; @%p1 bra END; "
                         "vote.ballot.b32 %r0, !%p1; END:",
                 .architecture = 30},
                launch(42)),
            forThreads(42, [&](uint32_t t) {
              const uint32_t lanes = std::min(size, 42 - t / size * size);
              return t % 2 == 0 ? 0 : 0xaaaaaaaa & static_cast<uint32_t>(ir::lowBits(lanes));
            }));
}

TEST_P(Warps, VotesMatchesAndReductionsStayWithinTheWarp) {
  const uint32_t size = GetParam();
  const auto overWarp = [&](const std::function<uint32_t(uint32_t own, uint32_t other)>& term) {
    return forThreads(70, [&](uint32_t t) {
      uint32_t sum = 0;
      for (uint32_t other = t / size * size; other < std::min(70U, t / size * size + size); ++other)
        sum += term(t, other);
      return sum;
    });
  };
  EXPECT_EQ(run({"redux.sync.add.u32 %r0, %t, -1;"}, launch(70)),
            overWarp([](uint32_t, uint32_t other) { return other; }));
  EXPECT_EQ(run({"rem.u32 %r1, %t, 3; match.any.sync.b32 %r0, %r1, -1;"}, launch(70)),
            overWarp([&](uint32_t t, uint32_t other) {
              return uint32_t{t % 3 == other % 3} << other % size;
            }));
  EXPECT_EQ(run({"setp.eq.u32 %p1, %t, 37; vote.sync.any.pred %p2, %p1, -1; @%p2 mov.u32 %r0, 1;"},
                launch(70)),
            overWarp([](uint32_t, uint32_t other) { return other == 37; }));
}

TEST_P(Warps, NeighbouringWarpsLoopForDifferentTimes) {
  const uint32_t size = GetParam();
  EXPECT_EQ(run({fmt::format(R"(
      mov.u32 %r1, %warpid; mov.u32 %r0, %t;
      L: shfl.sync.bfly.b32 %r0, %r0, 1, {}, -1; activemask.b32 %r2; popc.b32 %r2, %r2; mad.lo.u32 %r0, %r2, 100, %r0;
      setp.ne.u32 %p1, %r1, 0; sub.u32 %r1, %r1, 1; @%p1 bra L;
      bar.red.popc.u32 %r3, 0, !%p1; add.u32 %r0, %r0, %r3;)",
                             size - 1)},
                launch(64)),
            forThreads(64, [&](uint32_t t) {
              return (t ^ (t / size + 1) % 2) + (t / size + 1) * size * 100 + 64;
            }));
}

TEST_P(Warps, LegacySharedMemoryIsInLockstep) {
  const uint32_t size = GetParam();
  std::string body = kPointers + "st.shared.u32 [%r10], %t;";
  for (uint32_t step = 1; step < size; step *= 2) {
    body += fmt::format(
        "xor.b32 %r1, %r10, {}; ld.shared.u32 %r2, [%r1]; ld.shared.u32 %r0, [%r10]; add.u32 %r0, "
        "%r0, %r2;"
        "st.shared.u32 [%r10], %r0;",
        4 * step);
  }
  EXPECT_EQ(run({body, kSlots, 32, 20}, launch(64)), forThreads(64, [&](uint32_t t) {
              return t / size * size * size + size * (size - 1) / 2;
            }));
}

TEST(Barriers, WarpsMayWaitAtDifferentInstructions) {
  EXPECT_EQ(run({kPointers + R"(
    setp.lt.u32 %p1, %t, 32; @%p1 bra FIRST;
    add.u32 %r1, %t, 1000; st.shared.u32 [%r10], %r1; bar.sync 0; ld.shared.u32 %r0, [%r11]; bra END;
    FIRST: st.shared.u32 [%r10], %t; bar.sync 0; ld.shared.u32 %r0, [%r11];
    END:)",
                 kSlots},
                {.threads = 64}),
            forThreads(64, [](uint32_t t) { return t < 32 ? t + 1032 : t - 32; }));
}

TEST(Barriers, StoresOfThreadsThatLeaveALoopPrecedeItsNextBarrier) {
  EXPECT_EQ(run({kPointers + R"(
    st.shared.u32 [%r10], 0; mov.u32 %r1, 0;
    L: bar.sync 0; ld.shared.u32 %r2, [%r11]; add.u32 %r0, %r0, %r2; bar.sync 0;
    add.u32 %r1, %r1, 1; setp.ge.u32 %p1, %t, 32; @!%p1 bra STAY; st.shared.u32 [%r10], %t; exit;
    STAY: setp.lt.u32 %p2, %r1, 3; @%p2 bra L;)",
                 kSlots},
                {.threads = 64}),
            forThreads(64, [](uint32_t t) { return t < 32 ? 2 * (t + 32) : kNoResult; }));
}

TEST(Barriers, ReductionsIgnoreThreadsThatExited) {
  EXPECT_EQ(run({R"(
    setp.ge.u32 %p1, %t, 50; @%p1 exit;
    setp.lt.u32 %p2, %t, 7; bar.red.popc.u32 %r0, 0, %p2;
    bar.red.and.pred %p3, 0, !%p1; @%p3 add.u32 %r0, %r0, 100;
    bar.red.or.pred %p3, 0, %p1; @%p3 add.u32 %r0, %r0, 1000;)"},
                {.threads = 96}),
            forThreads(96, [](uint32_t t) { return t < 50 ? 107 : kNoResult; }));
}

TEST(Barriers, FunctionMaySynchronizeAndExit) {
  EXPECT_EQ(
      run({kPointers + "st.shared.u32 [%r10], %t; call wait, (%t); ld.shared.u32 %r0, [%r11];",
           kSlots + ".func wait(.reg .b32 t) { .reg .pred p; setp.ge.u32 p, t, 40; @p exit; "
                    "bar.sync 0; }"},
          {.threads = 64}),
      forThreads(64, [](uint32_t t) { return t < 40 ? t ^ 32 : kNoResult; }));
}

TEST(Barriers, FullBlockOfFoldedWarps) {
  EXPECT_EQ(run({"shfl.sync.bfly.b32 %r1, %t, 31, 31, -1; setp.lt.u32 %p1, %r1, 1000; "
                 "bar.red.popc.u32 %r0, 0, %p1;"},
                {.threads = 1024}),
            Words(1024, 1000));
}

TEST(Barriers, WarpsInALongLadderOfBarriersMeetEachTime) {
  std::string arms[2];
  for (int round = 0; round < 6; ++round) {
    for (std::string& arm : arms) {
      arm +=
          "add.u32 %r0, %r0, %t; st.shared.u32 [%r1], %r0; bar.sync 0;"
          "ld.shared.u32 %r0, [%r2]; bar.sync 0;";
    }
  }
  EXPECT_EQ(run({"mov.u32 %r3, slots; mad.lo.u32 %r1, %t, 4, %r3; xor.b32 %r4, %t, 32;"
                 "mad.lo.u32 %r2, %r4, 4, %r3; setp.lt.u32 %p1, %t, 32; @%p1 bra other;" +
                     arms[0] + "bra done; other:" + arms[1] + "done:",
                 kSlots},
                {.threads = 64}),
            forThreads(64, [](uint32_t t) { return 3 * (t + (t ^ 32)); }));
}

TEST(Barriers, ProducerArrivesAndConsumerWaits) {
  EXPECT_EQ(run({R"(
    and.b32 %r1, %t, 31; mov.u32 %r2, mailbox; mad.lo.u32 %r2, %r1, 4, %r2; mov.u32 %r3, 0;
    setp.ge.u32 %p1, %t, 32; @%p1 bra consume;
    produce: add.u32 %r4, %r3, %r1; st.shared.u32 [%r2], %r4; bar.arrive 1, 64; bar.sync 2, 64;
      add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 5; @%p2 bra produce; bra done;
    consume: bar.sync 1, 64; ld.shared.u32 %r4, [%r2]; add.u32 %r0, %r0, %r4; bar.arrive 2, 64;
      add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 5; @%p2 bra consume;
    done:)",
                 ".shared .u32 mailbox[32];"},
                {.threads = 64}),
            forThreads(64, [](uint32_t t) { return t < 32 ? 0 : 5 * (t - 32) + 10; }));
}

TEST(Barriers, OneThatCanNeverFillIsReported) {
  EXPECT_THAT([] { run({"shr.u32 %r1, %t, 5; bar.sync %r1, 64;"}, {.threads = 64}); },
              testing::ThrowsMessage<runtime::KernelError>(testing::HasSubstr("deadlocked")));
}

TEST(SpecialRegisters, ClockAdvancesWithOrWithoutTheDevices) {
  const Snippet waiting{R"(
    mov.u32 %r1, %clock; wait: mov.u32 %r2, %clock; sub.u32 %r2, %r2, %r1;
    setp.lt.u32 %p1, %r2, 1000; @%p1 bra wait;
    mov.u32 %r3, %smid; mov.u32 %r4, %nsmid; setp.lt.u32 %p2, %r3, %r4; @%p2 mov.u32 %r0, %warpid;)"};
  const Words warps = forThreads(70, [](uint32_t t) { return t / 32; });
  EXPECT_EQ(run(waiting, {.threads = 70}), warps);
  EXPECT_EQ(
      run(waiting, {.threads = 70, .adjust = [](Target& t) { t.features.erase(Feature::Clock); }}),
      warps);
}

TEST(Meetings, ThreadsThatEnterALoopAtDifferentBlocksCountEachOther) {
  for (const char* entry : {"@%p1 bra COUNT; bra ADD;", "@!%p1 bra ADD; bra COUNT;"}) {
    for (const char* count : {"bar.red.popc.u32 %r4, 0, %p3;",
                              "vote.sync.ballot.b32 %r4, %p3, -1; popc.b32 %r4, %r4;"}) {
      const std::string body =
          fmt::format(R"(mov.u32 %r2, 0; setp.lt.u32 %p1, %t, 4; setp.lt.u32 %p3, %t, 99; {}
     ADD: add.u32 %r0, %r0, 1000;
     COUNT: {} add.u32 %r0, %r0, %r4; add.u32 %r2, %r2, 1; setp.lt.u32 %p2, %r2, 2; @%p2 bra ADD;)",
                      entry, count);
      EXPECT_EQ(run({body}, {.threads = 32}),
                forThreads(32, [](uint32_t t) { return t < 4 ? 1064 : 2064; }))
          << body;
    }
  }
}

}  // namespace
}  // namespace ptxvk::test
