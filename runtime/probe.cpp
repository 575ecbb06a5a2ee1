#include "runtime/probe.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "runtime/files.h"
#include "shaders/sources.h"
#include "translator/glsl/float_modes.h"
#include "vulkan/pipeline.h"

namespace ptxvk::runtime {
namespace {

constexpr uint32_t kGroups = 32;
constexpr uint32_t kSamples = kGroups * 64;

template <typename Real>
struct Sample {
  Real a, b, c;
  Real fused, quotient, root;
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
  return samples;
}

template <typename Real>
FloatBehaviour probe(vulkan::Queue& queue, const Target& target, std::string_view glslType) {
  const std::string source = fmt::format(
      "#version 460\n#extension GL_EXT_spirv_intrinsics : require\n{}#define RealT {}\n{}",
      glsl::executionModes(glsl::floatModesFor(target, 8 * sizeof(Real))), glslType,
      shaders::probeSource());
  std::vector<Sample<Real>> samples = makeSamples<Real>();
  const std::span<const uint8_t> bytes = bytesOf<Sample<Real>>(samples);
  const vulkan::Buffer buffer(queue.device(), bytes.size(), vulkan::Memory::Readback);
  std::memcpy(buffer.mapped().data(), bytes.data(), bytes.size());
  const uint64_t address = buffer.address();
  vulkan::ComputeProgram program(
      queue.device(), vulkan::compileGlsl(source, vulkan::Rounding::Kept), {sizeof(address)});
  program.dispatch(queue, {}, bytesOf(std::span(&address, 1)), VK_NULL_HANDLE, {kGroups, 1, 1});
  queue.finish();
  std::memcpy(samples.data(), buffer.mapped().data(), bytes.size());

  const auto agrees = [](Real found, Real right) {
    return found == right || !std::isnormal(right);
  };
  FloatBehaviour behaviour{true, true, true};
  for (const auto& [a, b, c, fused, quotient, root] : samples) {
    behaviour.fusesFma &= !std::isnormal(c) || agrees(fused, std::fma(a, b, c));
    behaviour.roundsDivision &= agrees(quotient, a / b);
    behaviour.roundsSqrt &= agrees(root, std::sqrt(a));
  }
  return behaviour;
}

}  // namespace

void probeFloats(vulkan::Queue& queue, Target& target) {
  target.f32 = probe<float>(queue, target, "float");
  if (target.has(Feature::Float64)) target.f64 = probe<double>(queue, target, "double");
}

}  // namespace ptxvk::runtime
