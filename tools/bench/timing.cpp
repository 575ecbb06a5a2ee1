#include "tools/bench/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tools/compare/difference.h"

namespace ptxvk::bench {
namespace {

namespace suite = runtime::suite;

/// Empty if nothing is.
std::string whatIsWrong(const suite::Case& testCase, const suite::Outcome& outcome,
                        const suite::Outcome& other) {
  for (size_t i = 0; i < outcome.results.size() && other.error.empty(); ++i) {
    const suite::Expectation& expected = testCase.expectations[i];
    if (!expected.reference &&
        (i >= other.results.size() || other.results[i].size() != outcome.results[i].size()))
      continue;
    const compare::Difference difference =
        compare::findDifference(expected, outcome.results[i],
                                expected.reference ? expected.reference->load() : other.results[i]);
    if (difference.wrong != 0) return difference.describe();
  }
  return outcome.error;
}

std::vector<KernelTime> timedKernelsOf(const suite::Case& testCase) {
  std::vector<KernelTime> kernels;
  for (const suite::Launch& step : testCase.launches) {
    if (!step.isTimed) continue;
    const auto known = std::ranges::find(kernels, step.kernel, &KernelTime::kernel);
    ++(known != kernels.end() ? *known : kernels.emplace_back(KernelTime{step.kernel})).launches;
  }
  return kernels;
}

}  // namespace

Summary summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                     place - std::floor(place));
  };
  const double median = quantile(0.5);
  return {median, median > 0 ? (quantile(0.75) - quantile(0.25)) / median : 0};
}

CaseTime timeCase(const std::vector<Side>& sides, unsigned runs) {
  const suite::Case& testCase = sides[0].testCase;
  std::vector<std::map<std::string, std::vector<double>>> samples(sides.size());
  for (unsigned run = 0; run <= runs; ++run) {
    std::vector<suite::Outcome> outcomes;
    outcomes.reserve(sides.size());
    for (const Side& side : sides)
      outcomes.push_back(side.runner.run(side.testCase, suite::Timing::On));
    for (size_t i = 0; i < sides.size(); ++i) {
      const std::string wrong =
          whatIsWrong(sides[i].testCase, outcomes[i], outcomes[sides.size() - 1 - i]);
      if (!wrong.empty())
        return {testCase.name, fmt::format("on {}: {}", sides[i].runner.deviceName(), wrong)};
      if (run == 0) continue;
      for (const auto& [kernel, seconds] : outcomes[i].seconds)
        samples[i][kernel].push_back(seconds);
    }
  }
  CaseTime time{testCase.name, "", timedKernelsOf(testCase)};
  for (KernelTime& kernel : time.kernels) {
    for (const auto& ofSide : samples) {
      if (!ofSide.contains(kernel.kernel))
        return {testCase.name, fmt::format("its twin does not launch '{}'", kernel.kernel)};
      kernel.seconds.push_back(summarize(ofSide.at(kernel.kernel)));
    }
  }
  return time;
}

const suite::Case& wideTwinOf(const suite::Case& testCase, const std::vector<suite::Case>& suite) {
  if (!testCase.name.ends_with("-32")) return testCase;
  const auto twin = std::ranges::find(
      suite, testCase.name.substr(0, testCase.name.size() - 2) + "64", &suite::Case::name);
  return twin == suite.end() ? testCase : *twin;
}

std::optional<Ratios> ratiosOf(const std::vector<CaseTime>& cases) {
  double logarithms = 0;
  double count = 0;
  double worst = 0;
  for (const CaseTime& time : cases) {
    for (const KernelTime& kernel : time.kernels) {
      if (kernel.seconds.size() < 2) continue;
      logarithms += std::log(kernel.ratio());
      worst = std::max(worst, kernel.ratio());
      ++count;
    }
  }
  return count == 0 ? std::nullopt : std::optional(Ratios{std::exp(logarithms / count), worst});
}

}  // namespace ptxvk::bench
