// Kernel time and the cost of launches, beside NVIDIA's own driver.

#include <fmt/format.h>

#include "runtime/core/error.h"
#include "runtime/suite/executor.h"
#include "tools/bench/timing.h"
#include "tools/development/figures/cost.h"
#include "tools/development/figures/figures.h"

namespace ptxvk::figures {
namespace {

namespace suite = runtime::suite;

constexpr unsigned kRunsBesideCuda = 25;
constexpr uint32_t kChainedLaunches = 1000;

/// Each launch needs the result of the one before.
constexpr const char* kCounter = R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry count(.param .u64 counter) {
  .reg .b64 %address;
  .reg .b32 %value;
  ld.param.u64 %address, [counter];
  ld.global.u32 %value, [%address];
  add.u32 %value, %value, 1;
  st.global.u32 [%address], %value;
})";

/// The median host time for each launch of a chain.
double secondsPerLaunch(suite::Executor& executor, bool waitsForEach) {
  executor.load(runtime::Program({"counter", kCounter}));
  const uint64_t counter = executor.create("counter", suite::Buffer{ir::Type::U32, {.size = 4}});
  const std::vector<runtime::Bytes> arguments{runtime::lowBytes(counter, sizeof(counter))};
  const std::string kernel = "count";
  executor.prepare(kernel);
  const auto chain = [&] {
    for (uint32_t i = 1; i <= kChainedLaunches; ++i) {
      executor.launch(kernel, {}, arguments);
      if (waitsForEach || i == kChainedLaunches) executor.finish();
    }
  };
  chain();
  std::vector<double> seconds(kRunsBesideCuda);
  for (double& sample : seconds) sample = costOf(chain).wallSeconds / kChainedLaunches;
  const uint32_t expected = (kRunsBesideCuda + 1) * kChainedLaunches;
  if (!std::ranges::equal(executor.read({.name = "counter"}),
                          runtime::bytesOf(std::span(&expected, 1)))) {
    throw std::runtime_error(executor.deviceName() + " lost some launches of the chain");
  }
  executor.clear();
  return bench::summarize(seconds).median;
}

void measureKernels(suite::Runner& ours, suite::Runner& cuda) {
  const auto cases =
      suite::readSuite(PTXVK_BENCH_FOLDER "/large.json", suite::References::Required).cases;
  std::vector<bench::CaseTime> times;
  for (const suite::Case& testCase : cases) {
    const bench::CaseTime& time = times.emplace_back(bench::timeCase(
        {{ours, testCase}, {cuda, bench::wideTwinOf(testCase, cases)}}, kRunsBesideCuda));
    if (!time.error.empty()) throw std::runtime_error(time.name + ": " + time.error);
  }
  const bench::Ratios ratios = bench::ratiosOf(times).value_or(bench::Ratios{});
  const std::string devices = ours.deviceName() + "; " + cuda.deviceName();
  printRow("Kernel time beside CUDA, geometric mean", devices, ratios.geometricMean, atMost(1.05));
  printRow("Kernel time beside CUDA, worst", devices, ratios.worst, atMost(1.25));
}

}  // namespace

void measureAgainstCuda(const Settings&) {
  std::unique_ptr<suite::Executor> cuda;
  try {
    cuda = suite::makeExecutor({.device = std::string(runtime::kCudaDevice)});
  } catch (const runtime::InputError&) {
    return printUnmeasured("Kernel time and launches beside CUDA", "there is no NVIDIA GPU");
  }
  std::unique_ptr<suite::Executor> ours = suite::makeExecutor({});
  for (const bool waits : {false, true}) {
    const double own = secondsPerLaunch(*ours, waits);
    const double other = secondsPerLaunch(*cuda, waits);
    printRow(waits ? "One launch and a wait" : "Each launch of a chain of 1,000",
             fmt::format("{:.1f} µs; CUDA {:.1f} µs", own * 1e6, other * 1e6), own / other,
             atMost(waits ? 7 : 1));
  }
  suite::Runner ourRunner(std::move(ours));
  suite::Runner cudaRunner(std::move(cuda));
  measureKernels(ourRunner, cudaRunner);
}

}  // namespace ptxvk::figures
