// Address spaces, variables, parameters and calls, at both address sizes.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/core/context.h"
#include "runtime/core/error.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

class Memory : public testing::TestWithParam<uint32_t> {};

INSTANTIATE_TEST_SUITE_P(AddressSizes, Memory, testing::Values(32, 64));

TEST_P(Memory, GenericPointerReachesEverySpace) {
  EXPECT_EQ(
      run({R"(
    .local .u32 own[2]; .local .PTR pointers[4];
    st.local.u32 [own+4], 3; st.shared.u32 [s+4], 2; bar.sync 0;
    cvta.global.PTR %a1, g; st.local.PTR pointers[0], %a1;
    cvta.shared.PTR %a1, s; st.local.PTR pointers[1], %a1;
    cvta.local.PTR %a1, own; st.local.PTR pointers[2], %a1;
    cvta.const.PTR %a1, c; st.local.PTR pointers[3], %a1;
    mov.PTR %a2, pointers[1]; mov.PTR %a3, pointers; sub.PTR %a2, %a2, %a3;
    cvt.PTR.u32 %a4, %t; mad.lo.PTR %a4, %a4, %a2, %a3; ld.local.PTR %a5, [%a4];
    ld.u32 %r0, [%a5+4];
    isspacep.global %p1, %a5; @%p1 add.u32 %r0, %r0, 10;
    isspacep.shared %p1, %a5; @%p1 add.u32 %r0, %r0, 20;
    isspacep.local %p1, %a5; @%p1 add.u32 %r0, %r0, 30;
    isspacep.const %p1, %a5; @%p1 add.u32 %r0, %r0, 40;)",
           ".global .u32 g[2] = {0, 1}; .shared .u32 s[2]; .const .u32 c[2] = {0, 4};", GetParam()},
          {.threads = 4}),
      (Words{11, 22, 33, 44}));
}

TEST_P(Memory, InitializersHoldAddresses) {
  EXPECT_EQ(run({R"(
    ld.const.PTR %a1, table[0]; ld.global.u32 %r1, [%a1];
    ld.const.PTR %a1, table[1]; ld.const.u32 %r2, [%a1];
    ld.const.PTR %a1, table[2]; ld.u32 %r3, [%a1];
    add.u32 %r0, %r1, %r2; add.u32 %r0, %r0, %r3;)",
                 ".global .u32 g[2] = {1, 2}; .const .u32 c[2] = {30, 400}; .const .PTR table[3] = "
                 "{g+4, c, generic(c)+4};",
                 GetParam()}),
            Words{432});
}

TEST_P(Memory, ParametersMayBeIndexedAndExceedPushConstants) {
  EXPECT_EQ(run({"mov.PTR %a1, table; cvt.PTR.u32 %a2, %t; mad.lo.PTR %a1, %a2, 4, %a1; "
                 "ld.param.u32 %r0, [%a1+8];",
                 "", GetParam(), 75, ", .param .align 4 .b8 table[400]"},
                {.threads = 98, .parameters = forThreads(100, [](uint32_t i) { return i * i; })}),
            forThreads(98, [](uint32_t t) { return (t + 2) * (t + 2); }));
}

TEST_P(Memory, StructuresPassThroughCallsByteForByte) {
  EXPECT_EQ(run({R"({
    .param .align 4 .b8 in[12]; .param .align 4 .b8 out[8];
    st.param.v2.b8 [in+2], {1, 0x80}; st.param.b16 [in+6], 0x300; st.param.f32 [in+8], 0f00004000;
    call (out), f, (in);
    ld.param.v2.u32 {%r1, %r2}, [out]; add.u32 %r0, %r1, %r2; })",
                 R"(
    .func (.param .align 4 .b8 sums[8]) f(.param .align 4 .b8 s[12]) {
      .reg .b32 r<4>; .reg .PTR a;
      ld.param.s8 r0, [s+3]; ld.param.u16 r1, [s+6];
      mov.PTR a, s; ld.local.u32 r2, [a+8];
      add.u32 r0, r0, r1; st.param.v2.u32 [sums], {r0, r2};
    })",
                 GetParam()}),
            Words{0x4000 + 0x300 - 0x80});
}

TEST_P(Memory, NarrowStoresAndSharedAtomicsNeedNoOptionalFeature) {
  const Snippet snippet{R"(
    mov.u32 %r1, bytes; add.u32 %r2, %r1, %t; st.shared.u8 [%r2], %t;
    mov.PTR %a1, halves; cvt.PTR.u32 %a2, %t; mad.lo.PTR %a2, %a2, 2, %a1; st.global.u16 [%a2], %t;
    st.shared.v2.u32 [pair], {0, 0}; bar.sync 0;
    neg.s32 %r3, %t; red.shared.min.s32 [pair], %r3; red.shared.add.f32 [pair+4], 0f3F800000; bar.sync 0;
    ld.shared.u32 %r4, [bytes+4]; ld.global.u32 %r5, [halves+8]; ld.shared.v2.u32 {%r6, %r7}, [pair];
    cvt.rzi.u32.f32 %r7, %r7; add.u32 %r0, %r4, %r5; add.u32 %r0, %r0, %r6; add.u32 %r0, %r0, %r7;)",
                        ".shared .align 4 .b8 bytes[64]; .shared .align 8 .u32 pair[2]; .global "
                        ".align 4 .u16 halves[64];",
                        GetParam()};
  const Words expected(64, 0x07060504 + 0x00050004 - 63 + 64);
  EXPECT_EQ(run(snippet, {.threads = 64}), expected);
  using enum Feature;
  EXPECT_EQ(run(snippet, {.threads = 64,
                          .adjust =
                              [](Target& target) {
                                target.features =
                                    target.features -
                                    FeatureSet{AliasedShared, Storage8, Storage16, SharedFloatAdd};
                              }}),
            expected);
}

TEST_P(Memory, DynamicSharedMemoryFollowsTheStatic) {
  EXPECT_EQ(run({"st.shared.u32 [fixed], 5; st.shared.u32 [more+996], 7; bar.sync 0; ld.shared.u32 "
                 "%r1, [fixed];"
                 "ld.shared.u32 %r2, [more+996]; mov.u32 %r3, %dynamic_smem_size; mad.lo.u32 %r0, "
                 "%r1, %r2, %r3;",
                 ".shared .u32 fixed; .extern .shared .align 4 .b8 more[];", GetParam()},
                {.dynamicSharedBytes = 1000}),
            Words{1035});
}

TEST_P(Memory, WideSharedAtomicsNeedNoOptionalFeature) {
  const Snippet snippet{
      "st.shared.u64 [sum], 0; bar.sync 0; red.shared.add.u64 [sum], 0x80000000; bar.sync 0; "
      "ld.shared.u32 %r0, [sum+4];",
      ".shared .u64 sum;", GetParam()};
  EXPECT_EQ(
      run(snippet, {.threads = 64,
                    .adjust = [](Target& target) { target.restrictTo(*profileNamed("minimal")); }}),
      Words(64, 32));
}

TEST(Pool, AddressArithmeticWraps) {
  EXPECT_EQ(
      run({"mov.u32 %r1, g; add.u32 %r1, %r1, 0x90000000; ld.global.u32 %r0, [%r1+0x70000000];",
           ".global .u32 g = 9;"}),
      Words{9});
}

TEST(Pool, WildPointersStayInside) {
  EXPECT_EQ(run({".local .u32 own; mad.lo.u32 %r1, %t, 0x01000000, 0x20000000; st.global.v4.u32 "
                 "[%r1], {1, 2, 3, 4};"
                 "st.local.u32 [%r1], 1; ld.global.u32 %r0, [g];",
                 ".global .u32 g = 9;"},
                {.threads = 64, .watched = Watched::None}),
            Words(64, 9));
}

TEST(Names, ThoseOfGlslAreStillFree) {
  std::string body = "mov.u32 %r0, 1;";
  for (const char* name : {"main", "float", "gl_Position", "a__b", "ptxPool", "min", "uvec4", "$",
                           "_1", "thread", "at", "arg_output", "texture"}) {
    body +=
        fmt::format(".reg .b32 {0}; {0}_label: min.u32 {0}, %r0, 99; add.u32 %r0, {0}, 1;", name);
  }
  EXPECT_EQ(run({body + "shfl.sync.idx.b32 %r0, %r0, 0, 31, -1;"}), Words{14});
}

TEST(Faults, TrapReachesTheHostOnce) {
  EXPECT_THAT([] { run({"setp.eq.u32 %p1, %t, 3; @%p1 trap;"}, {.threads = 8}); },
              testing::ThrowsMessage<runtime::KernelError>(testing::HasSubstr("trap")));
  EXPECT_EQ(run({"setp.eq.u32 %p1, %t, 3; @%p1 trap;"}), Words{0});
}

TEST_P(Memory, DifferenceOfTwoPointersMayIndexAnotherSpace) {
  EXPECT_EQ(run({R"(
    cvta.shared.PTR %a1, s; add.PTR %a2, %a1, 4; sub.PTR %a3, %a2, %a1;
    cvta.global.PTR %a4, g; add.PTR %a4, %a4, %a3; ld.u32 %r0, [%a4];)",
                 ".shared .u32 s[2]; .global .u32 g[2] = {5, 6};", GetParam()}),
            Words{6});
}

TEST(Pool, NullPointerOf64BitsDoesNotReachTheHost) {
  if (!sharedContext().target.runsOnHost) GTEST_SKIP() << "a GPU's 64-bit pointers are not clamped";
  EXPECT_EQ(
      run({.body = "mov.u64 %d1, 0; st.global.u32 [%d1], 1; mov.u32 %r0, 9;", .addressSize = 64},
          {.watched = Watched::None}),
      Words{9});
}

TEST(Guards, AreTestedAgainAfterTheyChange) {
  const Snippet code{
      "setp.lt.u32 %p1, %t, 2; @%p1 add.u32 %r0, %r0, 1; @!%p1 add.u32 %r0, %r0, 2; @%p1 add.u32 "
      "%r0, %r0, 4;"
      "@%p1 setp.eq.u32 %p1, %t, 0; @%p1 add.u32 %r0, %r0, 8; @!%p1 add.u32 %r0, %r0, 16;"};
  EXPECT_EQ(run(code, {.threads = 3}), (Words{13, 21, 18}));
}

}  // namespace
}  // namespace ptxvk::test
