#include "runtime/compile/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

#include "runtime/compile/cache.h"
#include "runtime/core/float_environment.h"
#include "runtime/files/files.h"
#include "shaders/sources.h"
#include "translator/glsl/float_modes.h"
#include "translator/target/target_json.h"
#include "vulkan/pipeline.h"

namespace ptxvk::runtime {
namespace {

constexpr uint32_t kGroups = 32;
constexpr uint32_t kSamples = kGroups * 64;
/// The first samples are pairs of zeros, infinities and NaN, and the next have subnormals.
constexpr size_t kSpecialsEnd = 25;
constexpr size_t kSubnormalsEnd = 256;

template <typename Real>
struct Sample {
  Real a, b, c;
  Real fused, quotient, root, sum, product;
  std::array<Real, 5> simplifiable;
  float angle, sine, cosine;
};

/// Half of them span all exponents, where a division by reciprocal overflows or underflows.
template <typename Real>
std::vector<Sample<Real>> makeSamples() {
  std::mt19937_64 random;
  const auto number = [&](int exponents) {
    const auto fraction = static_cast<Real>(std::ldexp(static_cast<double>(random() >> 11), -53));
    return std::ldexp(
        1 + fraction,
        static_cast<int>(random() % (2 * static_cast<uint64_t>(exponents) + 1)) - exponents + 1);
  };
  std::vector<Sample<Real>> samples(kSamples);
  for (size_t i = 0; i < samples.size(); ++i) {
    const int exponents = i % 2 == 0 ? 20 : std::numeric_limits<Real>::max_exponent - 2;
    samples[i] = {number(exponents), number(exponents)};
    samples[i].c = -(samples[i].a * samples[i].b);
  }
  using Limits = std::numeric_limits<Real>;
  constexpr Real kSpecials[] = {0, -Real{0}, 1, Limits::infinity(), Limits::quiet_NaN()};
  for (size_t i = 0; i < kSpecialsEnd; ++i) samples[i] = {kSpecials[i % 5], kSpecials[i / 5], 1};
  const auto tiny = [&] { return number(4) * (Limits::min() / 64); };
  for (size_t i = kSpecialsEnd; i < kSubnormalsEnd; ++i)
    samples[i] = {tiny(), i % 2 == 0 ? tiny() : number(4), tiny()};
  // Their product rounds up to the smallest normal number.
  samples[kSpecialsEnd] = {std::nextafter(Real{1}, Real{0}), Limits::min(), 0};
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i].angle = std::numbers::pi_v<float> * (2 * static_cast<float>(i) / kSamples - 1);
  return samples;
}

template <typename Real>
bool isSame(Real found, Real right) {
  return std::isnan(right) ? std::isnan(found)
                           : found == right && std::signbit(found) == std::signbit(right);
}

template <typename Real>
FloatBehaviour judge(std::span<const Sample<Real>> samples) {
  const auto agrees = [](Real found, Real right) {
    return found == right || !std::isnormal(right);
  };
  FloatBehaviour is{true, true, true, true, true};
  for (const Sample<Real>& s : samples.subspan(kSubnormalsEnd)) {
    is.fusesFma &= !std::isnormal(s.c) || agrees(s.fused, std::fma(s.a, s.b, s.c));
    is.roundsDivision &= agrees(s.quotient, s.a / s.b);
    is.roundsSqrt &= agrees(s.root, std::sqrt(s.a));
  }
  for (const Sample<Real>& s : samples.first(kSpecialsEnd)) {
    constexpr Real zero = 0;
    const std::array<Real, 5> right{s.a + zero, zero - s.a, s.a * zero, s.a + -s.a,
                                    s.a < s.b ? s.a : s.b};
    is.keepsSpecials &= std::ranges::equal(s.simplifiable, right, isSame<Real>);
  }
  for (const Sample<Real>& s : samples.subspan(kSpecialsEnd, kSubnormalsEnd - kSpecialsEnd)) {
    is.keepsSubnormals &= isSame(s.sum, s.a + s.b) && isSame(s.product, s.a * s.b) &&
                          isSame(s.simplifiable.back(), s.a < s.b ? s.a : s.b) &&
                          (!is.fusesFma || isSame(s.fused, std::fma(s.a, s.b, s.c))) &&
                          (!is.roundsDivision || isSame(s.quotient, s.a / s.b)) &&
                          (!is.roundsSqrt || isSame(s.root, std::sqrt(s.a)));
  }
  return is;
}

bool hasAccurateSine(const Sample<float>& s) {
  // The ISA's bound between -pi and pi.
  const double bound = std::exp2(-20.5);
  return std::abs(s.sine - std::sin(double{s.angle})) <= bound &&
         std::abs(s.cosine - std::cos(double{s.angle})) <= bound;
}

bool flushesAsCuda(const Sample<float>& s) {
  const auto flush = [](float x) {
    return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
  };
  const float a = flush(s.a);
  const float b = flush(s.b);
  return isSame(s.sum, flush(a + b)) && isSame(s.product, flush(a * b)) &&
         isSame(s.fused, flush(std::fma(a, b, flush(s.c))));
}

template <typename Real>
std::vector<Sample<Real>> probe(vulkan::Queue& queue, const Target& target,
                                glsl::Subnormals subnormals = glsl::Subnormals::Kept) {
  const std::string source = fmt::format(
      "#version 460\n#extension GL_EXT_spirv_intrinsics : require\n{}#define RealT {}\n{}",
      glsl::executionModes(glsl::floatModesFor(target, 8 * sizeof(Real), subnormals)),
      sizeof(Real) == 4 ? "float" : "double", shaders::probeSource());
  std::vector<Sample<Real>> samples = makeSamples<Real>();
  const std::span<const uint8_t> bytes = bytesOf<Sample<Real>>(samples);
  const vulkan::Buffer buffer(queue.device(), bytes.size(), vulkan::Memory::Shared);
  std::memcpy(buffer.mapped().data(), bytes.data(), bytes.size());
  const uint64_t address = buffer.address();
  const vulkan::ComputeProgram program(queue.device(), vulkan::compileGlsl(source),
                                       {sizeof(address)});
  const vulkan::OwnedPipeline pipeline = program.build();
  program.dispatch(queue, pipeline, bytesOf(std::span(&address, 1)), VK_NULL_HANDLE,
                   {kGroups, 1, 1});
  queue.finish();
  std::memcpy(samples.data(), buffer.mapped().data(), bytes.size());
  return samples;
}

}  // namespace

void probeFloats(vulkan::Queue& queue, const Cache& cache, Target& target) {
  const std::string key =
      digestOf({"probe", queue.device().info().identity, toJson(target).dump()});
  if (const std::optional<std::string> entry = cache.load(key)) {
    target = targetFromJson(nlohmann::ordered_json::parse(*entry));
    return;
  }
  const DefaultFloatEnvironment environment;
  const std::vector<Sample<float>> singles = probe<float>(queue, target);
  target.f32 = judge<float>(singles);
  target.f32.hasAccurateSine = std::ranges::all_of(singles, hasAccurateSine);
  target.f32.flushesAsCuda =
      target.has(Feature::FlushSubnormals32) &&
      std::ranges::all_of(probe<float>(queue, target, glsl::Subnormals::Flushed), flushesAsCuda);
  if (target.has(Feature::Float64)) target.f64 = judge<double>(probe<double>(queue, target));
  // With no float control, a compiler that spared the probe may still simplify something else.
  target.f32.keepsSpecials &= target.has(Feature::PreserveSpecials32);
  target.f64.keepsSpecials &= target.has(Feature::PreserveSpecials64);
  cache.store(key, toJson(target).dump());
}

}  // namespace ptxvk::runtime
