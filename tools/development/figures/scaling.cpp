// How the cost of PTX to GLSL grows with a kernel, for each shape of control flow.

#include <fmt/format.h>

#include "tools/bench/timing.h"
#include "tools/development/figures/cost.h"
#include "tools/development/figures/figures.h"
#include "translator/ptx/parser/parser.h"
#include "translator/translate.h"

namespace ptxvk::figures {
namespace {

constexpr int kSmallCount = 300;
constexpr int kRunsOfEachSize = 15;

/// Code that is repeated: every `opening` in order, then every `closing` in reverse. In both, {0}
/// is the repetition's number, and {1} the next.
struct Shape {
  std::string_view name;
  std::string_view opening;
  std::string_view closing{};
};

// Each opening follows a label L{0}, and code that makes %v{1} from %v{0} and tests it in %p{0}.
constexpr Shape kShapes[] = {
    {"straight code", ""},
    {"diamonds",
     "@%p{0} bra A{0}; add.u32 %v{1}, %v{1}, 1; bra L{1}; A{0}: xor.b32 %v{1}, %v{1}, 5;"},
    {"nested conditions", "@%p{0} bra A{0};", "add.u32 %sum, %sum, %v{1}; A{0}:"},
    {"loops", "A{0}: shr.u32 %v{1}, %v{1}, 1; setp.gt.u32 %p{0}, %v{1}, 9; @%p{0} bra A{0};"},
    {"nested loops", "",
     "add.u32 %sum, %sum, %v{1}; setp.lt.u32 %p{0}, %sum, {0}; @%p{0} bra L{0};"},
    {"irreducible loops",
     "@%p{0} bra B{0}; A{0}: add.u32 %v{1}, %v{1}, 1; B{0}: shr.u32 %v{1}, %v{1}, 1; setp.gt.u32 "
     "%p{0}, %v{1}, 9; @%p{0} bra A{0};"},
    {"early exits", "@%p{0} bra END; st.global.u32 [%out], %v{1};"},
    {"branch tables",
     "and.b32 %sum, %v{1}, 3; T{0}: .branchtargets A{0}, B{0}, L{1}, END; brx.idx %sum, T{0}; "
     "A{0}: add.u32 %v{1}, %v{1}, 1; B{0}: xor.b32 %v{1}, %v{1}, 5;"},
    {"barriers and shuffles",
     "@%p{0} bra A{0}; shfl.sync.down.b32 %v{1}, %v{1}, 1, 31, -1; A{0}: bar.sync 0;"},
};

std::string kernelOf(const Shape& shape, int count) {
  std::string text = fmt::format(
      ".version 7.0\n.target sm_70\n.address_size 32\n.entry k(.param .u32 out) {{\n"
      ".reg .b32 %v<{0}>, %sum, %out; .reg .pred %p<{0}>;\n"
      "ld.param.u32 %out, [out]; mov.u32 %v0, %tid.x; mov.u32 %sum, 0;\n",
      count + 1);
  for (int i = 0; i < count; ++i) {
    text += fmt::format("L{0}: mad.lo.u32 %v{1}, %v{0}, 3, {0}; setp.lt.u32 %p{0}, %v{1}, 99;\n", i,
                        i + 1);
    text += fmt::format(fmt::runtime(shape.opening), i, i + 1) + '\n';
  }
  text += fmt::format("L{0}: add.u32 %sum, %sum, %v{0};\n", count);
  for (int i = count; i-- > 0;) text += fmt::format(fmt::runtime(shape.closing), i, i + 1) + '\n';
  return text + "END: st.global.u32 [%out], %sum;\n}\n";
}

struct Sample {
  Cost cost;
  size_t glslBytes = 0;
};

Sample translate(const std::string& text) {
  const Target target = profileNamed("portable").value_or(Target{});
  Sample sample;
  sample.cost = costOf([&] {
    Diagnostics errors;
    const auto kernel = translateKernel(parser::parse(text), 0, target, {}, errors);
    if (!kernel) throw std::runtime_error(describe({"generated", text}, errors));
    sample.glslBytes = kernel->glsl.size();
  });
  return sample;
}

}  // namespace

void measureScaling(const Settings&) {
  for (const Shape& shape : kShapes) {
    const std::string smallText = kernelOf(shape, kSmallCount);
    const std::string largeText = kernelOf(shape, 10 * kSmallCount);
    Sample small;
    Sample large;
    std::vector<double> times;
    for (int run = 0; run < kRunsOfEachSize; ++run) {
      small = translate(smallText);
      large = translate(largeText);
      times.push_back(large.cost.cpuSeconds / small.cost.cpuSeconds);
    }
    const double time = bench::summarize(times).median;
    const double memory =
        static_cast<double>(large.cost.peakBytes) / static_cast<double>(small.cost.peakBytes);
    const double glsl = static_cast<double>(large.glslBytes) / static_cast<double>(small.glslBytes);
    printRow(fmt::format("Ten times the {}", shape.name),
             fmt::format("Time {:.1f}, memory {:.1f} and GLSL {:.1f} times", time, memory, glsl),
             std::max({time, memory, glsl}), atMost(12));
  }
}

}  // namespace ptxvk::figures
