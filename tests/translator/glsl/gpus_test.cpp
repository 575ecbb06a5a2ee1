// What shaders ask of a GPU's driver, where lavapipe gives the right results either way.
#include <gmock/gmock.h>

#include "tests/support/text.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string glslOf(const std::string& body, const char* profile = "amd",
                   MathMode math = MathMode::Standard) {
  const Snippet snippet{".shared .b64 word; ld.param.u32 %a0, [output];" + body};
  return translated(snippet.text(), *profileNamed(profile), math).glsl;
}

const std::string kLoad = "ld.global.u32 %r0, [%a0];";
const std::string kStore = "st.global.u32 [%a0+4], %r0;";
const std::string kLoadFloat = "ld.global.f32 %f0, [%a0];";
const std::string kStoreFloat = "st.global.f32 [%a0], %f0;";

TEST(OnGpus, AccessesAreCoherentWhereABarrierSeparatesAStoreFromThem) {
  const auto check = [](const std::string& barrier) {
    EXPECT_EQ(occurrences(glslOf(kStore + barrier + kLoad + kStore), "PtxCoherentUint("), 3U);
    EXPECT_THAT(glslOf(kLoad + barrier + kStore), Not(HasSubstr("coherent")));
  };
  check("bar.sync 0;");
  check("membar.cta;");
  const std::string inTwoArms = "mov.u32 %r1, %tid.x; setp.lt.u32 %p0, %r1, 32; @%p0 bra read;" +
                                kStore + "membar.cta; ret; read: membar.cta;" + kLoad +
                                "st.shared.u32 [word], %r0;";
  EXPECT_EQ(occurrences(glslOf(inTwoArms), "PtxCoherentUint("), 2U);
}

TEST(OnGpus, OnlyALoopThatJustWaitsGetsAnEffect) {
  const std::string wait = "again: ld.volatile.global.u32 %r0, [%a0]; setp.eq.u32 %p0, %r0, 0;";
  EXPECT_THAT(glslOf(wait + "@%p0 bra again;"), HasSubstr("subgroupMemoryBarrierBuffer"));
  EXPECT_THAT(glslOf(wait + kStore + "@%p0 bra again;"),
              Not(HasSubstr("subgroupMemoryBarrierBuffer")));
  EXPECT_THAT(glslOf(wait), Not(HasSubstr("subgroupMemoryBarrierBuffer")));
}

TEST(OnGpus, VolatileSharedMemoryIsNeverAPlainLoad) {
  EXPECT_THAT(glslOf("ld.volatile.shared.u32 %r0, [word];" + kStore), HasSubstr("atomicLoad("));
  EXPECT_THAT(glslOf("ld.volatile.shared.u64 %d0, [word]; st.global.u64 [%a0], %d0;"),
              HasSubstr("subgroupMemoryBarrierShared();"));
}

TEST(OnGpus, AWarpsBarrierIsAnExecutionBarrier) {
  EXPECT_THAT(glslOf("bar.warp.sync -1;"), HasSubstr("subgroupBarrier();"));
  EXPECT_THAT(glslOf("bar.warp.sync -1;", "lavapipe"), Not(HasSubstr("subgroupBarrier();")));
}

TEST(OnGpus, SubnormalsAreKeptUnlessTheWholeKernelFlushes) {
  const std::string flushing = kLoadFloat + "mul.ftz.f32 %f0, %f0, %f0; abs.f32 %f0, %f0;";
  const std::string mixed = flushing + "add.f32 %f0, %f0, 1.0;";
  EXPECT_THAT(glslOf(flushing + kStoreFloat), HasSubstr("DenormFlushToZero"));
  EXPECT_THAT(glslOf(mixed + kStoreFloat), HasSubstr("DenormPreserve"));
  EXPECT_THAT(glslOf(mixed + "rsqrt.approx.ftz.f32 %f0, %f0;" + kStoreFloat),
              HasSubstr("ptxFlushF32"));
  EXPECT_THAT(glslOf(mixed + kStoreFloat, "nvidia"), Not(HasSubstr("Denorm")));
}

TEST(OnGpus, ExactMathNeedsNoSoftwareWhereSubnormalsAreKept) {
  const std::string body = kLoadFloat +
                           "fma.rn.f32 %f0, %f0, %f0, 1.0; setp.gt.f32 %p0, %f0, 0.0; @%p0" + " " +
                           kStoreFloat;
  EXPECT_THAT(glslOf(body, "amd", MathMode::Exact),
              Not(testing::ContainsRegex("ptxSoft|ptxOrder")));
  EXPECT_THAT(glslOf(body, "nvidia", MathMode::Exact), HasSubstr("ptxSoft"));
}

TEST(OnGpus, OnlyAKnownSineIsTrusted) {
  const std::string body = kLoadFloat + "sin.approx.f32 %f0, %f0;" + kStoreFloat;
  EXPECT_THAT(glslOf(body, "intel"), HasSubstr("ptxSin("));
  EXPECT_THAT(glslOf(body, "nvidia"), HasSubstr("= sin("));
}

}  // namespace
}  // namespace ptxvk::test
