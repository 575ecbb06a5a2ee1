// Standard math at the edges where GPUs differ, beside the host's.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

using Floats = std::vector<float>;

const Floats kTiny{1e-45F, 1e-40F, -1e-40F, 1.1754942e-38F, 5e-39F, 0, -3e-42F, 2e-38F};

/// Each thread computes %f0 from its own input in %f1, and the next one in %f2.
Floats compute(const std::string& statements, const Floats& inputs, Launch launch = {}) {
  Words words(2 * inputs.size() + 1);
  for (size_t i = 0; i <= inputs.size(); ++i)
    words[i] = std::bit_cast<uint32_t>(inputs[i % inputs.size()]);
  const Snippet snippet{fmt::format(
      "ld.param.u32 %a0, [output]; mov.u32 %r0, %tid.x; mad.lo.u32 %a0, %r0, 4, %a0;"
      "ld.global.f32 %f1, [%a0]; ld.global.f32 %f2, [%a0+4]; {} st.global.f32 [%a0+{}], %f0;",
      statements, 4 * (inputs.size() + 1))};
  launch.threads = static_cast<uint32_t>(inputs.size());
  words = runOn(snippet.text(), words, launch);
  Floats results;
  for (size_t i = inputs.size() + 1; i < words.size(); ++i)
    results.push_back(std::bit_cast<float>(words[i]));
  return results;
}

void expectAsHost(const std::string& statements, float (*model)(float, float), float share = 0,
                  const Floats& inputs = kTiny) {
  const Floats found = compute(statements, inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const float expected = model(inputs[i], inputs[(i + 1) % inputs.size()]);
    EXPECT_TRUE(
        found[i] == expected || (std::isnan(found[i]) && std::isnan(expected)) ||
        (std::isfinite(expected) && std::abs(found[i] - expected) <= share * std::abs(expected)))
        << statements << " of " << inputs[i] << " gave " << found[i] << ", not " << expected;
  }
}

TEST(Subnormals, CountInComparisons) {
  const std::string asFloat = "selp.f32 %f0, 1.0, 0.0, %p0;";
  expectAsHost("setp.ne.f32 %p0, %f1, 0.0;" + asFloat,
               [](float a, float) { return a != 0 ? 1.0F : 0; });
  expectAsHost("setp.lt.f32 %p0, %f1, %f2;" + asFloat,
               [](float a, float b) { return a < b ? 1.0F : 0; });
  expectAsHost("max.f32 %f0, %f1, %f2;", [](float a, float b) { return std::max(a, b); });
  expectAsHost("neg.f32 %f0, %f1;", [](float a, float) { return -a; });
  expectAsHost("cvt.rpi.f32.f32 %f0, %f1;", [](float a, float) { return std::ceil(a); });
}

TEST(Subnormals, CountInQuotientsRootsAndLogarithms) {
  for (const std::string kind : {"rn", "approx"}) {
    const float share = kind == "rn" ? 0 : 1e-6F;
    expectAsHost(
        "div." + kind + ".f32 %f0, %f1, %f2;", [](float a, float b) { return a / b; }, share);
    expectAsHost(
        "sqrt." + kind + ".f32 %f0, %f1;", [](float a, float) { return std::sqrt(a); }, share);
  }
  expectAsHost(
      "rsqrt.approx.f32 %f0, %f1;", [](float a, float) { return 1 / std::sqrt(a); }, 1e-6F);
  expectAsHost(
      "lg2.approx.f32 %f0, %f1;", [](float a, float) { return std::log2(a); }, 1e-6F);
  expectAsHost("ex2.approx.f32 %f0, %f1;", [](float a, float) { return std::exp2(a); }, 1e-6F,
               {-126.5, -130, -140, -149, -160});
}

TEST(Subnormals, SurviveATripThroughADouble) {
  expectAsHost("cvt.f64.f32 %d1, %f1; mul.f64 %d1, %d1, 0.3; cvt.rn.f32.f64 %f0, %d1;",
               [](float a, float) { return static_cast<float>(a * 0.3); });
}

TEST(Subnormals, SurviveALibrarysScaling) {
  expectAsHost("mul.f32 %f0, %f1, 0f4B000000;", [](float a, float) { return std::ldexp(a, 23); });
  expectAsHost(
      "cvt.rzi.s32.f32 %r1, %f1; shl.b32 %r1, %r1, 23; add.s32 %r1, %r1, 0x3f800000;"
      "mov.b32 %f3, %r1; mul.f32 %f0, %f3, 1e-30;",
      [](float a, float) { return std::ldexp(1e-30F, static_cast<int>(a)); }, 0,
      {-20, -30, -45, -60});
}

TEST(Sine, ThePolynomialIsWithinTheIsasBound) {
  Floats angles;
  for (int i = -500; i < 500; ++i) angles.push_back(static_cast<float>(i) * 0.0251F);
  const Launch launch{.adjust = [](Target& target) { target.f32.hasAccurateSine = false; }};
  const Floats sines = compute("sin.approx.f32 %f0, %f1;", angles, launch);
  const Floats cosines = compute("cos.approx.f32 %f0, %f1;", angles, launch);
  for (size_t i = 0; i < angles.size(); ++i) {
    EXPECT_NEAR(sines[i], std::sin(double{angles[i]}), 5e-7) << angles[i];
    EXPECT_NEAR(cosines[i], std::cos(double{angles[i]}), 5e-7) << angles[i];
  }
  EXPECT_TRUE(std::isnan(compute("cos.approx.f32 %f0, %f1;", {INFINITY}, launch)[0]));
}

}  // namespace
}  // namespace ptxvk::test
