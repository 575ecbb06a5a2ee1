// Matrix products on cooperative matrices. The conformance suites cover the loops that stand in for
// them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/core/context.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Each thread gives a hash of its sums. Small whole factors keep those exact in any order.
Snippet product(const std::string& instruction, int sums, const std::string& declarations = "") {
  std::string body;
  for (int i = 1; i <= 8; ++i) {
    body +=
        fmt::format(R"(mad.lo.u32 %r10, %t, {0}, {1}; rem.u32 %r11, %r10, 13; rem.u32 %r12, %r10, 7;
    cvt.rn.f16.u32 %h1, %r11; cvt.rn.f16.u32 %h2, %r12; mov.b32 %r{0}, {{%h1, %h2}}; cvt.rn.f32.u32 %f{0}, %r10;)",
                    i, i * i);
  }
  body += instruction;
  for (int i = 1; i <= sums; ++i)
    body += fmt::format("cvt.rni.u32.f32 %r10, %f{}; mad.lo.u32 %r0, %r0, 31, %r10;", i);
  return {.body = body, .declarations = declarations, .architecture = 80};
}

const std::string kMma = R"(mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
  {%f1, %f2, %f3, %f4}, {%r1, %r2, %r3, %r4}, {%r5, %r6}, {%f1, %f2, %f3, %f4};)";
const std::string kWmma = R"(wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32
  {%f1, %f2, %f3, %f4, %f5, %f6, %f7, %f8}, {%r1, %r2, %r3, %r4, %r1, %r2, %r3, %r4},
  {%r5, %r6, %r7, %r8, %r5, %r6, %r7, %r8}, {%f1, %f2, %f3, %f4, %f5, %f6, %f7, %f8};)";

TEST(CooperativeMatrices, AreUsedWhereOfferedAndNotInExactMath) {
  const std::string text = runnableText(product(kMma, 4));
  EXPECT_THAT(translated(text, *profileNamed("amd-rdna3")).glsl, HasSubstr("coopMatMulAdd"));
  EXPECT_THAT(translated(text, *profileNamed("amd-rdna3"), MathMode::Exact).glsl,
              Not(HasSubstr("coopMat")));
  EXPECT_THAT(translated(text, *profileNamed("amd")).glsl, Not(HasSubstr("coopMat")));
}

TEST(CooperativeMatrices, GiveWhatTheLoopsGiveAlsoWhenSharedMemoryIsFull) {
  if (!sharedContext().device().info().has("cooperativeMatrix"))
    GTEST_SKIP() << "the device has none";
  const auto cooperate = [](Target& target) { target.features.insert(Feature::CooperativeMatrix); };
  const auto fill =
      fmt::format(".shared .align 4 .b8 own[{}];", sharedContext().target.sharedBytes - 1024);
  const std::string besideOwn =
      "st.shared.u32 [own], 7; bar.sync 0;" + kMma + "ld.shared.u32 %r0, [own];";
  for (const Snippet& snippet : {product(kWmma, 8), product(besideOwn, 4, ".shared .u32 own;"),
                                 product(besideOwn, 4, fill)}) {
    EXPECT_EQ(run(snippet, {.threads = 64, .adjust = cooperate}),
              run(snippet, {.threads = 64, .math = MathMode::Exact}));
  }
}

}  // namespace
}  // namespace ptxvk::test
