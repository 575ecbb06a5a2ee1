#include <gmock/gmock.h>

#include "runtime/files/files.h"
#include "tests/support/text.h"
#include "translator/abi/manifest_json.h"
#include "vulkan/compiler.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Glsl, ReadsLikeItsPtxAndCarriesOnlyWhatItUses) {
  const std::string glsl =
      translated(runtime::readText(conformanceFolder() / "legacy/saxpy.ptx")).glsl;
  EXPECT_THAT(glsl, HasSubstr("  if (arg_n <= r3) return;\n"));
  EXPECT_THAT(glsl, HasSubstr("precise float f4 = fma(f2, arg_a, "));
  EXPECT_LT(occurrences(glsl, "\n"), 50U);
}

TEST(Glsl, UniformBarrierLoopIsPlainControlFlow) {
  const std::string glsl =
      translated(Snippet{"ld.param.u32 %r1, [output]; L: bar.sync 0; sub.u32 %r1, %r1, 1;"
                         "setp.ne.u32 %p1, %r1, 0; @%p1 bra L;"}
                     .text())
          .glsl;
  EXPECT_THAT(glsl, Not(HasSubstr("ptxSyncAndSum")));
  EXPECT_THAT(glsl, Not(HasSubstr("is_looping")));
}

TEST(Glsl, ManySharedAccessesSpillOnlyOnAnOldCpuDriver) {
  const auto spills = [](const Target& target, int accesses) {
    Snippet snippet{"mov.u32 %r1, %tid.x;", ".shared .align 4 .b8 words[4096];"};
    for (int i = 0; i < accesses; ++i)
      snippet.body += "st.shared.u32 [words+" + std::to_string(4 * i) + "], %r1;";
    return translated(snippet.text(), target).manifest.needs(HostValue::Spill);
  };
  Target target = *profileNamed("lavapipe");
  EXPECT_FALSE(spills(target, 300));
  target.features = target.features - FeatureSet{Feature::AliasedShared};
  EXPECT_TRUE(spills(target, 300));
  EXPECT_FALSE(spills(target, 30));
}

TEST(Glsl, FunctionsThatDoNotSynchronizeAreWrittenOnce) {
  std::string functions = ".func f0() { st.global.u32 [4096], 1; }";
  for (int level = 1; level <= 30; ++level) {
    const std::string call = "call f" + std::to_string(level - 1) + ";";
    functions.append(".func f")
        .append(std::to_string(level))
        .append("() {")
        .append(call)
        .append(call)
        .append("}");
  }
  const std::string glsl = translated(Snippet{"call f30;", functions}.text()).glsl;
  EXPECT_EQ(occurrences(glsl, "void fn_f"), 31U);
  EXPECT_LE(occurrences(glsl, "  fn_f"), 61U);
}

TEST(Manifest, GivesLayoutNeedsAndConstants) {
  const Manifest manifest =
      translated(
          Snippet{
              .body =
                  "ld.param.f64 %d1, [scale]; add.f64 %d1, %d1, %d1; st.global.f64 [total], %d1;"
                  "shfl.sync.idx.b32 %r1, %r1, 0, 31, -1;",
              .declarations = ".global .f64 total;",
              .moreParameters = ", .param .u8 flag, .param .f64 scale"}
              .text())
          .manifest;
  ASSERT_EQ(manifest.parameters.size(), 3U);
  EXPECT_EQ(manifest.parameters[1].offset, 4U);
  EXPECT_EQ(manifest.parameters[2].offset, 8U);
  EXPECT_EQ(manifest.subgroupSize, 32U);
  EXPECT_TRUE(manifest.features.has(Feature::Float64));
  EXPECT_TRUE(manifest.needs(HostValue::Variables));
  EXPECT_FALSE(manifest.needs(HostValue::ImageTable));
  EXPECT_THAT(toJson(manifest), HasSubstr("\"name\": \"invocations\""));
}

TEST(Refusals, NameTheCause) {
  Target target = *profileNamed("portable");
  target.features.erase(Feature::BufferInt64Atomics);
  EXPECT_THAT(errorsOf(Snippet{"red.global.add.u64 [%r1], 1;"}.text(), target),
              HasSubstr("this atomic needs shaderBufferInt64Atomics"));
  EXPECT_THAT(errorsOf(Snippet{"call f;", ".extern .func f();"}.text()),
              HasSubstr("cannot call 'f': this module does not define it"));
  EXPECT_THAT(errorsOf(Snippet{"st.global.u32 [g], 1;", ".extern .global .u32 g;"}.text()),
              HasSubstr("does not define 'g'"));
  EXPECT_THAT(errorsOf(Snippet{"ld.param.u32 %r1, [output+4]; st.global.u32 [%r1], 0;"}.text()),
              HasSubstr("outside 'output'"));
}

TEST(Refusals, NameWhatHasNoMeaningOnVulkan) {
  const std::pair<Snippet, std::string> cases[] = {
      {{"wgmma.commit_group.sync.aligned;"}, "warpgroup"},
      {{"mov.u32 %r1, %clusterid.x;"}, "clusters of blocks"},
      {{"ld.shared::cluster.u32 %r1, [%r2];"}, "clusters of blocks"},
      {{"call _rt_trace_64;", ".extern .func _rt_trace_64();"}, "OptiX"},
      {{"call cudaLaunchDeviceV2;", ".extern .func cudaLaunchDeviceV2();"},
       "device-side launches"}};
  for (const auto& [snippet, name] : cases) EXPECT_THAT(errorsOf(snippet.text()), HasSubstr(name));
}

TEST(Glsl, RegisterUsedOnlyAsAHalfIsANativeHalf) {
  const std::string glsl = translated(Snippet{"ld.global.b16 %h1, [%r1]; mul.f16 %h2, %h1, %h1;"
                                              "st.global.b16 [%r1], %h2;"}
                                          .text())
                               .glsl;
  EXPECT_THAT(glsl, HasSubstr("precise float16_t h2 = value * value;"));
}

TEST(Glsl, NeighboursWithOneGuardShareAnIf) {
  const std::string glsl = translated(Snippet{"@%p1 st.global.u32 [%r1], 1; @%p1 st.global.u32 "
                                              "[%r2], 2; @!%p1 st.global.u32 [%r3], 3;"}
                                          .text())
                               .glsl;
  EXPECT_EQ(occurrences(glsl, "if ("), 1U);
  EXPECT_EQ(occurrences(glsl, "} else {"), 1U);
}

TEST(Glsl, MangledVariableGoesByItsOwnName) {
  const std::string glsl = translated(Snippet{"st.shared.u32 [_ZZ6kernelPfE5tile2], 1;",
                                              ".shared .u32 _ZZ6kernelPfE5tile2;"}
                                          .text())
                               .glsl;
  EXPECT_THAT(glsl, HasSubstr("const uint at_tile2 = 0u;"));
}

TEST(Glsl, CitesTheCudaSourceAndKeepsItsNameAComment) {
  const std::string glsl =
      translated(Snippet{".loc 1 14 3\n st.global.u32 [%r1], 1;", ".file 1 \"/src/gr id\xe9.cu\"\n"}
                     .text())
          .glsl;
  EXPECT_THAT(glsl, HasSubstr("  // gr_id_.cu:14\n  PtxUint("));
}

TEST(Glsl, ARegistersNameAsksForNoFeature) {
  EXPECT_FALSE(translated(Snippet{".reg .u32 %clock2x32ARB; ld.global.u32 %clock2x32ARB, [%r1];"
                                  "st.global.v2.u32 [%r1], {%clock2x32ARB, %clock2x32ARB};"}
                              .text())
                   .manifest.features.has(Feature::Clock));
}

TEST(Glsl, StockGlslangFinishesAShuffleThatFeedsItsOwnLane) {
  std::string glsl = translated(Snippet{"L: shfl.sync.idx.b32 %r1|%p1, %r1, %r1, 31, -1; add.f32 "
                                        "%f1, %r1, %f1; st.global.f32 [%r2], %f1; @%p1 bra L;"}
                                    .text())
                         .glsl;
  // With a member of a structure read in the loop, it would run until memory ends.
  ASSERT_THAT(glsl, Not(HasSubstr("struct")));
  EXPECT_FALSE(vulkan::compileGlsl(glsl.insert(glsl.find('\n'), "\n#undef precise"),
                                   {.keepsRounding = false})
                   .empty());
}

TEST(Glsl, HasNoNameThatMetalReserves) {
  const std::string glsl =
      translated(Snippet{".reg .u32 %xor, %new; ld.global.v2.u32 {%r2, %r3}, [%r1];"
                         "add.u32 %xor, %r2, 1; add.u32 %new, %r3, 1;"
                         "st.global.v4.u32 [%r1], {%xor, %xor, %new, %new};"}
                     .text())
          .glsl;
  EXPECT_THAT(glsl, HasSubstr("uint r_xor = "));
  EXPECT_THAT(glsl, HasSubstr("uint r_new = "));
}

TEST(Glsl, MessagesGiveFunctionsTheirCppNames) {
  EXPECT_THAT(
      errorsOf(Snippet{"call _ZN4math5blendEv;", ".extern .func _ZN4math5blendEv();"}.text()),
      HasSubstr("cannot call 'math::blend'"));
}

}  // namespace
}  // namespace ptxvk::test
