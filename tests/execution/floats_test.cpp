// Arithmetic against the host's, on each path that a target can take.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <random>

#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

constexpr uint32_t kThreadsPerLaunch = 256;
constexpr uint32_t kRounds = 64;

template <typename Real>
struct Row {
  Real a, b, c, result;
};

template <typename Real>
using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

/// Random bits, with the edges of the range, short significands and cancellation made likely.
template <typename Real>
std::vector<Row<Real>> makeRows() {
  using Limits = std::numeric_limits<Real>;
  std::mt19937_64 random(1);
  const auto number = [&] {
    const Real edges[] = {0,
                          1,
                          Limits::min(),
                          Limits::denorm_min(),
                          Limits::max(),
                          Limits::infinity(),
                          Limits::quiet_NaN(),
                          0.5};
    const Real sign = random() % 2 == 0 ? 1 : -1;
    const Real fraction =
        std::ldexp(static_cast<Real>(random() >> random() % 64), -static_cast<int>(random() % 64));
    switch (random() % 6) {
      case 0: return sign * edges[random() % std::size(edges)];
      case 1: return std::bit_cast<Real>(static_cast<Bits<Real>>(random()));
      case 2: return sign * std::ldexp(fraction, Limits::min_exponent - 20);
      case 3: return sign * std::ldexp(fraction, Limits::min_exponent / 2);
      default: return sign * fraction;
    }
  };
  std::vector<Row<Real>> rows(size_t{kThreadsPerLaunch} * kRounds);
  for (Row<Real>& row : rows) {
    row = {number(), number(), number(), 0};
    if (random() % 4 == 0) row.c = -(row.a * row.b);
  }
  return rows;
}

template <typename Real>
void expectSameAsHost(const std::string& instruction, int rounding, Launch launch,
                      Real (*model)(Real, Real, Real)) {
  std::vector<Row<Real>> rows = makeRows<Real>();
  const Snippet snippet{fmt::format(R"(
    .reg .f{0} a, b, c, d;
    ld.param.u32 %r1, [output]; mov.u32 %r2, %tid.x; mad.lo.u32 %r1, %r2, {1} * 4, %r1; mov.u32 %r3, {2};
    L: ld.global.f{0} a, [%r1]; ld.global.f{0} b, [%r1+{1}]; ld.global.f{0} c, [%r1+2*{1}];
    {3};
    st.global.f{0} [%r1+3*{1}], d; add.u32 %r1, %r1, {1} * 4 * {4};
    sub.u32 %r3, %r3, 1; setp.ne.u32 %p1, %r3, 0; @%p1 bra L;)",
                                    8 * sizeof(Real), sizeof(Real), kRounds, instruction,
                                    kThreadsPerLaunch)};
  Words words(rows.size() * sizeof(Row<Real>) / 4);
  std::memcpy(words.data(), rows.data(), words.size() * 4);
  launch.threads = kThreadsPerLaunch;
  std::memcpy(rows.data(), runOn(snippet.text(), words, launch).data(), words.size() * 4);

  for (const auto& [a, b, c, found] : rows) {
    std::fesetround(rounding);
    // Called through a volatile, so that it stays between the two changes of mode.
    Real (*volatile opaque)(Real, Real, Real) = model;
    const Real expected = opaque(a, b, c);
    std::fesetround(FE_TONEAREST);
    const bool hasSubnormal = std::ranges::any_of(std::array{a, b, c, expected}, [](Real x) {
      return x != 0 && std::abs(x) <= std::numeric_limits<Real>::min();
    });
    if (launch.math != MathMode::Exact && hasSubnormal) continue;
    ASSERT_TRUE(std::bit_cast<Bits<Real>>(found) == std::bit_cast<Bits<Real>>(expected) ||
                (std::isnan(found) && std::isnan(expected)))
        << fmt::format("{} of {:a}, {:a}, {:a} gave {:a}, not {:a}", instruction, a, b, c, found,
                       expected);
  }
}

template <typename Real>
void checkArithmetic(std::string_view mode, int rounding, const Launch& launch) {
  const auto check = [&](std::string_view name, std::string_view operands,
                         Real (*model)(Real, Real, Real)) {
    expectSameAsHost<Real>(fmt::format("{}.{}.f{} d, {}", name, mode, 8 * sizeof(Real), operands),
                           rounding, launch, model);
  };
  check("add", "a, c", [](Real a, Real, Real c) { return a + c; });
  check("sub", "a, b", [](Real a, Real b, Real) { return a - b; });
  check("mul", "a, b", [](Real a, Real b, Real) { return a * b; });
  check("fma", "a, b, c", [](Real a, Real b, Real c) { return std::fma(a, b, c); });
  check("div", "a, b", [](Real a, Real b, Real) { return a / b; });
  check("sqrt", "a", [](Real a, Real, Real) { return std::sqrt(a); });
  expectSameAsHost<Real>(fmt::format("cvt.{0}i.f{1}.f{1} d, a", mode, 8 * sizeof(Real)), rounding,
                         launch, [](Real a, Real, Real) { return std::nearbyint(a); });
}

void checkBothWidths(std::string_view mode, int rounding, const Launch& launch) {
  checkArithmetic<float>(mode, rounding, launch);
  checkArithmetic<double>(mode, rounding, launch);
}

TEST(Floats, ExactModeKeepsEveryBit) {
  checkBothWidths("rn", FE_TONEAREST, {.math = MathMode::Exact});
}

TEST(Floats, StandardModeKeepsEveryBitOutsideSubnormals) {
  checkBothWidths("rn", FE_TONEAREST, {});
}

TEST(Floats, DirectedRounding) {
  checkBothWidths("rz", FE_TOWARDZERO, {.math = MathMode::Exact});
  checkBothWidths("rm", FE_DOWNWARD, {.math = MathMode::Exact});
  checkBothWidths("rp", FE_UPWARD, {.math = MathMode::Exact});
}

TEST(Floats, DeviceThatOnlyFusesGetsRefinedDivisionAndRoots) {
  checkBothWidths("rn", FE_TONEAREST, {.math = MathMode::Exact, .adjust = [](Target& target) {
                                         target.f32 = {.fusesFma = target.f32.fusesFma};
                                         target.f64 = {.fusesFma = target.f64.fusesFma};
                                       }});
}

TEST(Floats, DeviceThatOnlyFusesDoublesComputesThroughThem) {
  for (const MathMode math : {MathMode::Standard, MathMode::Exact}) {
    checkArithmetic<float>("rn", FE_TONEAREST,
                           {.math = math, .adjust = [](Target& target) { target.f32 = {}; }});
  }
}

TEST(Floats, FmaThroughDoublesDoesNotRoundTwice) {
  // The products lie exactly between two floats, so only the tiny term decides.
  const auto fused = [](const std::string& factor, const std::string& term) {
    return run({"ld.param.u32 %r1, [one]; add.u32 %r2, %r1, " + factor +
                    "; add.u32 %r3, %r1, 0x800;"
                    "fma.rn.f32 %r0, %r2, %r3, " +
                    term + ";",
                "", 32, 75, ", .param .u32 one"},
               {.adjust = [](Target& target) { target.f32 = {}; }, .parameters = {0x3f800000}});
  };
  EXPECT_EQ(fused("0x800", "0f00800000"), Words{0x3f801001});
  EXPECT_EQ(fused("0x1800", "0f80800000"), Words{0x3f802001});
}

TEST(Floats, DeviceThatPromisesNothingGetsSoftware) {
  checkBothWidths("rn", FE_TONEAREST,
                  {.adjust = [](Target& target) { target.f32 = target.f64 = {}; }});
}

TEST(Floats, DeviceWithoutDoublesGetsThemInSoftware) {
  const Launch launch{.math = MathMode::Fast,
                      .adjust = [](Target& target) { target.features.erase(Feature::Float64); }};
  checkArithmetic<double>("rn", FE_TONEAREST, launch);
  checkArithmetic<double>("rm", FE_DOWNWARD, launch);
}

TEST(Floats, SpecialsSurviveWithoutFloatControls) {
  const Snippet simplifiable{R"(
      ld.param.u32 %r1, [output]; ld.global.v2.f32 {%f1, %f2}, [%r1]; mov.f32 %f0, 0f00000000;
      add.f32 %f3, %f1, %f0; sub.f32 %f4, 0f00000000, %f3; mul.f32 %f5, %f2, %f0; sub.f32 %f6, %f2, %f2;
      min.f32 %f7, %f0, %f1; testp.notanumber.f32 %p1, %f5; testp.notanumber.f32 %p2, %f6;
      and.pred %p1, %p1, %p2; selp.u32 %r2, 1, 0, %p1; st.global.v4.b32 [%r1], {%f3, %f4, %f7, %r2};)"};
  const auto withoutControls = [](Target& target) {
    target.restrictTo(*profileNamed("minimal"));
    target.f32.keepsSpecials = false;
  };
  EXPECT_EQ(runOn(simplifiable.text(), {0x80000000, 0x7f800000, 0, 0}, {.adjust = withoutControls}),
            (Words{0, 0, 0x80000000, 1}));
}

TEST(Floats, RoundTripsKeepTheirRounding) {
  EXPECT_EQ(run({"add.u32 %r1, %t, 4097; cvt.rn.f32.u32 %f1, %r1; cvt.rn.f16.f32 %h1, %f1; "
                 "cvt.f32.f16 %f1, %h1; cvt.rzi.u32.f32 %r0, %f1;"}),
            Words{4096});
  EXPECT_EQ(run({"add.u32 %r1, %t, 16777217; cvt.rn.f32.u32 %f1, %r1; cvt.rzi.u32.f32 %r0, %f1;"}),
            Words{16777216});
  EXPECT_EQ(run({"add.u32 %r1, %t, 16777217; cvt.rn.f64.u32 %d1, %r1; cvt.rn.f32.f64 %f1, %d1; "
                 "cvt.f64.f32 %d1, %f1;"
                 "cvt.rzi.u32.f64 %r0, %d1;"}),
            Words{16777216});
}

TEST(Floats, SignallingNanConstantKeepsItsBits) {
  EXPECT_EQ(run({"mov.f32 %f1, 0f7F800001; mov.b32 %r0, %f1;"}), Words{0x7f800001});
}

TEST(Floats, BothWidthsKeepSignedZerosInOneKernel) {
  const Snippet sums{R"(
    ld.param.u32 %r1, [output]; ld.global.f32 %f1, [%r1]; ld.global.f64 %d1, [%r1+8];
    add.f32 %f1, %f1, 0f00000000; add.f64 %d1, %d1, 0d0000000000000000;
    st.global.f32 [%r1], %f1; st.global.f64 [%r1+8], %d1;)"};
  EXPECT_EQ(runOn(sums.text(), {0x80000000, 0, 0, 0x80000000}), Words(4));
}

}  // namespace
}  // namespace ptxvk::test
