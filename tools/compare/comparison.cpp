#include "tools/compare/comparison.h"

#include <utility>

#include "tools/compare/reference/executor.h"
#include "tools/compare/source_text.h"
#include "tools/compare/trace.h"
#include "tools/compare/verdict.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::compare {
namespace {

namespace suite = runtime::suite;

void addListings(const suite::Case& testCase, suite::Executor& executor, CaseResult& result) {
  const runtime::Program& program = executor.program();
  const std::string& text = program.source().text;
  for (const suite::Launch& launch : testCase.launches) {
    if (std::ranges::count(result.listings, launch.kernel, &Listing::kernel) != 0) continue;
    executor.prepare(launch.kernel);
    const ir::Function& kernel = program.module().functions[program.kernelNamed(launch.kernel)];
    result.listings.push_back({launch.kernel, lineNumberAt(text, kernel.location),
                               std::string(textOf(text, kernel)),
                               executor.shaderOf(launch.kernel)});
  }
}

}  // namespace

std::unique_ptr<suite::Executor> openExecutor(const runtime::Options& options, Listener warn,
                                              Listener reportRace) {
  std::unique_ptr<suite::Executor> executor =
      options.device == kReferenceDevice
          ? reference::makeExecutor({.warn = std::move(warn),
                                     .reportRace = std::move(reportRace),
                                     .output = options.output,
                                     .heapBytes = options.heapBytes})
          : suite::makeExecutor(options);
  executor->announce = options.announce;
  return executor;
}

suite::Runner openDevice(const runtime::Options& options, Listener warn, Listener reportRace) {
  return suite::Runner(openExecutor(options, std::move(warn), std::move(reportRace)));
}

Comparison::Comparison(const Settings& settings)
    : settings_(settings), own_(open(settings.options)) {
  if (settings.against) other_.emplace(open(*settings.against));
}

suite::Runner Comparison::open(const runtime::Options& options) {
  return openDevice(
      options, [this](std::string_view text) { warnings_.emplace_back(text); },
      [this](std::string_view text) { races_.emplace_back(text); });
}

void Comparison::takeFindings(CaseResult& result, bool racesFail) {
  std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(result.warnings));
  std::ranges::move(std::exchange(races_, {}),
                    std::back_inserter(racesFail ? result.races : result.warnings));
}

CaseResult Comparison::compare(Versions cases) {
  const suite::Case& testCase = cases.own;
  CaseResult result{testCase.name};
  if (other_ && !settings_.isOtherOnlyForTraces) {
    compareDevices(cases, result);
    return result;
  }
  const auto storedCount = std::ranges::count_if(
      testCase.expectations, [](const auto& e) { return e.reference.has_value(); });
  if (storedCount != 0 || !other_) compareWithStored(testCase, result);
  if (!other_ || !result.error.empty()) return result;
  if (storedCount == 0 || storedCount < std::ssize(testCase.expectations)) {
    compareDevices(cases, result);
  } else if (!result.passed()) {
    addTrace(testCase, result);
  }
  return result;
}

void Comparison::compareWithStored(const suite::Case& testCase, CaseResult& result) {
  const std::vector<suite::Launch>& launches = testCase.launches;
  result.error = own_.with(testCase, [&](suite::CaseRun& run) {
    if (settings_.keepsListings) addListings(testCase, run.executor(), result);
    run.launch(launches);
    result.differences = judgeResults(testCase, run);
  });
  const auto isFirstKernel = [&](const suite::Launch& launch) {
    return launch.kernel == launches[0].kernel;
  };
  if (!launches.empty() && std::ranges::all_of(launches, isFirstKernel)) {
    for (Difference& difference : result.differences) difference.kernel = launches[0].kernel;
  }
  takeFindings(result, false);
}

void Comparison::compareDevices(Versions cases, CaseResult& result) {
  const suite::Case& testCase = cases.own;
  SourceFile source;
  result.error = withBoth(own_, *other_, cases, [&](suite::CaseRun& first, suite::CaseRun& second) {
    if (settings_.keepsListings) addListings(testCase, first.executor(), result);
    if (settings_.traces) source = first.executor().program().source();
    Lockstep sides(cases, first, second);
    const Lockstep::Side* reference = settings_.options.device == kReferenceDevice ? &sides.own()
                                      : settings_.against->device == kReferenceDevice
                                          ? &sides.other()
                                          : nullptr;
    for (size_t launch = 0; launch < testCase.launches.size(); ++launch) {
      sides.launch(launch);
      std::ranges::move(judgeLaunch(sides, reference), std::back_inserter(result.differences));
    }
  });
  takeFindings(result, !settings_.acceptsRaces);
  const auto failed = std::ranges::find_if(
      result.differences, [](const Difference& d) { return d.fails() && d.launch != 0; });
  if (!settings_.traces || failed == result.differences.end()) return;
  result.divergence = trace(own_, *other_, testCase, source, *failed, settings_.keepsListings);
  // These are of the tracing code.
  warnings_.clear();
  races_.clear();
}

void Comparison::addTrace(const suite::Case& testCase, CaseResult& result) {
  CaseResult beside;
  compareDevices({testCase, testCase}, beside);
  result.warnings.insert(result.warnings.end(), beside.warnings.begin(), beside.warnings.end());
  result.warnings.insert(result.warnings.end(), beside.races.begin(), beside.races.end());
  result.divergence = beside.divergence.value_or(
      Divergence{testCase.name,
                 beside.error.empty()
                     ? "the reference agrees with this device at every launch, within the tolerance"
                     : "it could not be traced: " + beside.error});
}

}  // namespace ptxvk::compare
