#include "tools/doctor/self_test.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/core/context.h"
#include "runtime/core/module.h"
#include "runtime/images/textures.h"

namespace ptxvk::doctor {
namespace {

constexpr uint32_t kThreads = 96;

/// Code that computes `y` from the thread's index `t`, and what it should get.
struct Trial {
  std::string_view name;
  std::string_view code;
  uint32_t (*expected)(uint32_t t);
};

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

constexpr Trial kTrials[] = {
    {"integers", "sub.s32 a, t, 50; rem.s32 b, a, 7; mul.hi.u32 a, a, 1000; add.u32 y, a, b;",
     [](uint32_t t) {
       return static_cast<uint32_t>(uint64_t{t - 50} * 1000 >> 32) +
              (static_cast<int32_t>(t) - 50) % 7;
     }},
    {"floats",
     "cvt.rn.f32.u32 a, t; sqrt.rn.f32 b, a; div.rn.f32 a, b, 3.0; fma.rn.f32 y, a, -3.0, b;",
     [](uint32_t t) {
       const float root = std::sqrt(static_cast<float>(t));
       return bitsOf(std::fma(root / 3, -3.0F, root));
     }},
    {"doubles", "cvt.rn.f64.u32 d, t; div.rn.f64 d, d, 7.0; mov.b64 {y, a}, d;",
     [](uint32_t t) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(t / 7.0)); }},
    {"halves",
     "mad.lo.u32 a, t, 4, 4097; cvt.rn.f32.u32 a, a; cvt.rn.f16.f32 h, a; cvt.f32.f16 a, h; "
     "cvt.rzi.u32.f32 y, a;",
     [](uint32_t t) { return 4 * t + 4096; }},
    {"warps",
     "shfl.sync.bfly.b32 a, t, 21, 31, -1; setp.lt.u32 p, t, 40; vote.sync.ballot.b32 b, p, -1; "
     "xor.b32 y, a, b;",
     [](uint32_t t) {
       return t ^ 21 ^ (t < 32 ? ~0U : t < 64 ? 255U : 0U);
     }},
    {"barriers",
     "mov.u32 b, slots; mad.lo.u32 a, t, 4, b; st.shared.u32 [a], t; setp.lt.u32 p, t, 32; @p "
     "exit; bar.sync 0;"
     "ld.shared.u32 y, [a+-128];",
     [](uint32_t t) { return t < 32 ? 0 : t - 32; }},
    {"atomics", "red.global.add.f32 [total], 0.5; bar.sync 0; atom.global.or.b32 y, [total], 0;",
     [](uint32_t) { return bitsOf(kThreads * 0.5F); }},
    {"images",
     "shl.b32 a, t, 2; sust.b.1d.b32.trap [surface, {a}], {t}; bar.sync 0; xor.b32 a, a, 128;"
     "suld.b.1d.b32.clamp {y}, [surface, {a}];",
     [](uint32_t t) { return std::min(t ^ 32, kThreads - 1); }},
};

std::string attempt(runtime::Context& context, const Trial& trial) {
  constexpr std::string_view kModule = R"(.version 7.0
.target sm_70
.address_size 32
.global .f32 total;
.global .surfref surface;
.entry trial(.param .u32 results) {{
  .reg .b32 t, y, a, b; .reg .b64 d; .reg .b16 h; .reg .pred p;
  .shared .u32 slots[128];
  mov.u32 t, %tid.x;
  {}
  ld.param.u32 a, [results]; mad.lo.u32 a, t, 4, a; st.global.u32 [a], y;
}})";
  runtime::Module module(context,
                         runtime::Program({"self-test", fmt::format(kModule, trial.code)}));
  runtime::Kernel& kernel = module.kernel("trial");
  std::optional<runtime::Image> image;
  if (kernel.manifest().needs(HostValue::ImageTable)) {
    const uint64_t handle =
        image.emplace(context.images(), runtime::TexelFormat{}, runtime::Extent{{kThreads, 1, 1}})
            .handle();
    module.writeVariable("surface", runtime::bytesOf(std::span(&handle, 1)));
  }
  std::array<uint32_t, kThreads> found{};
  runtime::Allocation results(context.pool(), sizeof(found));
  results.clear();
  const auto pointer = static_cast<uint32_t>(results.pointer(32));
  kernel.launch({.block = {kThreads, 1, 1}}, runtime::bytesOf(std::span(&pointer, 1)));
  context.synchronize();
  std::memcpy(found.data(), results.read().data(), sizeof(found));
  for (uint32_t t = 0; t < kThreads; ++t) {
    if (found[t] != trial.expected(t))
      return fmt::format("thread {} got {:#x}, not {:#x}", t, found[t], trial.expected(t));
  }
  return "";
}

}  // namespace

std::vector<Check> runSelfTest(runtime::Context& context) {
  std::vector<Check> checks;
  for (const Trial& trial : kTrials) {
    try {
      checks.push_back({std::string(trial.name), attempt(context, trial)});
    } catch (const std::runtime_error& error) {
      checks.push_back({std::string(trial.name), error.what()});
    }
  }
  return checks;
}

}  // namespace ptxvk::doctor
