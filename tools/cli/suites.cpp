// The commands that run a suite and write no reference.

#include <fmt/format.h>

#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "runtime/suite/npy.h"
#include "tools/bench/tables.h"
#include "tools/cli/cases.h"
#include "tools/cli/console.h"
#include "tools/cli/other_version.h"
#include "tools/compare/comparison.h"
#include "tools/compare/isolation/encoding.h"
#include "tools/compare/reports.h"

namespace ptxvk::cli {
namespace {

namespace suite = runtime::suite;
using compare::CaseResult;
using compare::SuiteResult;
using isolation::Worker;

template <typename Judge>
void runCases(const std::vector<suite::Case>& cases, SuiteResult& results, Judge judge) {
  for (size_t i = 0; i < cases.size(); ++i) {
    showProgress(i, cases.size(), cases[i].name);
    CaseResult& result = results.cases.emplace_back(judge(i));
    for (const suite::Launch& launch : cases[i].launches) {
      if (std::ranges::count(result.kernels, launch.kernel) == 0)
        result.kernels.push_back(launch.kernel);
    }
    for (const std::string& warning : result.warnings)
      printMessage(fmt::format("warning: {}: {}", result.name, warning));
    if (!result.error.empty()) printMessage(result.name + ": " + result.error);
  }
  clearProgress();
}

void saveResults(const suite::Case& testCase, const suite::Outcome& outcome,
                 const std::filesystem::path& folder, bool asNpy, runtime::WrittenFiles& written) {
  runtime::OutputFiles files;
  for (size_t i = 0; i < testCase.expectations.size(); ++i) {
    const suite::Expectation& result = testCase.expectations[i];
    const std::filesystem::path path = folder / (result.name + (asNpy ? ".npy" : ".bin"));
    std::error_code ignored;
    if (!outcome.error.empty()) {
      // An earlier run's result must not pass for this one's.
      std::filesystem::remove(path, ignored);
    } else if (asNpy) {
      files.add(path, suite::toNpy(result.type, result.shapeFor(outcome.results[i].size()),
                                   outcome.results[i]));
    } else {
      files.add(path, outcome.results[i]);
    }
  }
  files.commit(written);
}

/// For the side that `compare` runs beside its own, if there is one.
std::optional<runtime::Options> otherSideOf(const SuiteArguments& arguments,
                                            const CompareArguments& choices,
                                            const Worker::Announce& announce) {
  const bool isOtherVersion = asksForOtherVersion(choices);
  if (choices.against.empty() && !isOtherVersion && !choices.traces) return std::nullopt;
  runtime::Options options = optionsAgainst(arguments, choices.against, announce);
  if (choices.against.empty()) {
    options.device = isOtherVersion ? arguments.options.device : compare::kReferenceDevice;
    if (isOtherVersion) options.profile = arguments.options.profile;
  }
  if (!choices.againstMath) return options;
  if (options.device == compare::kReferenceDevice || options.device == runtime::kCudaDevice) {
    throw runtime::InputError(fmt::format(
        "--against-math needs a Vulkan device, since '{}' has no math modes", options.device));
  }
  options.translation.math = *choices.againstMath;
  return options;
}

}  // namespace

int run(const SuiteArguments& arguments, const std::filesystem::path& output, bool asNpy) {
  const auto cases = selected(arguments, readSuite(arguments, suite::References::Ignored).cases);
  Worker worker = startRunning(arguments, cases);
  SuiteResult results{arguments.suite, worker.devices()[0], arguments.options.translation.math};
  runtime::WrittenFiles written;
  runCases(cases, results, [&](size_t i) {
    const suite::Outcome outcome = isolation::decodeOutcome(worker.ask(i));
    saveResults(cases[i], outcome, output / cases[i].name, asNpy, written);
    return CaseResult{cases[i].name, outcome.error};
  });
  if (arguments.json) {
    fmt::print("{}", compare::toJson(results));
  } else {
    fmt::print("Ran {} of {} cases on {}; results are in {}\n",
               results.cases.size() - results.failures(), results.cases.size(), results.device,
               output.string());
  }
  return finish(worker, results.failures());
}

int compare(const SuiteArguments& arguments, const CompareArguments& choices) {
  const bool ignoresStored = !choices.against.empty() || asksForOtherVersion(choices);
  const auto references = ignoresStored    ? suite::References::Ignored
                          : choices.traces ? suite::References::IfPresent
                                           : suite::References::Required;
  auto cases = selected(arguments, readSuite(arguments, references).cases);
  if (const suite::Tolerance& given = choices.tolerance;
      given.ulp || given.absolute || given.relative) {
    for (suite::Case& testCase : cases) {
      for (suite::Expectation& expected : testCase.expectations) expected.tolerance = given;
      // What a case does not expect takes its tolerance from what it does.
      if (testCase.expectations.empty()) testCase.expectations.push_back({.tolerance = given});
    }
  }
  const std::vector<suite::Case> others = otherVersionsOf(cases, choices);

  const auto open = [&](const Worker::Announce& announce) -> Worker::Service {
    const auto comparison = std::make_shared<compare::Comparison>(
        compare::Settings{.options = optionsOf(arguments, announce),
                          .against = otherSideOf(arguments, choices, announce),
                          .isOtherOnlyForTraces = !ignoresStored,
                          .acceptsRaces = choices.acceptsRaces,
                          .traces = choices.traces,
                          .keepsListings = !choices.report.empty()});
    return {{comparison->deviceName(), comparison->otherName()}, [&, comparison](size_t i) {
              return isolation::encode(comparison->compare({cases[i], others[i]}));
            }};
  };
  Worker worker(open, arguments.timeoutSeconds);
  SuiteResult results{arguments.suite, worker.devices()[0], arguments.options.translation.math,
                      worker.devices()[1] + describeOtherVersion(choices)};
  runCases(cases, results,
           [&](size_t i) { return isolation::decodeResult(worker.ask(i), cases[i].name); });
  fmt::print("{}", arguments.json ? compare::toJson(results) : compare::toText(results));
  if (!choices.report.empty()) runtime::writeFile(choices.report, compare::toHtml(results));
  if (!choices.junit.empty()) runtime::writeFile(choices.junit, compare::toJunit(results));
  return finish(worker, results.failures());
}

int bench(const SuiteArguments& arguments, const std::string& against, unsigned runs) {
  const std::vector<suite::Case> all = readSuite(arguments, suite::References::IfPresent).cases;
  const std::vector<suite::Case> cases = selected(arguments, all);
  const auto open = [&](const Worker::Announce& announce) {
    const auto runners = std::make_shared<std::vector<suite::Runner>>();
    runners->push_back(compare::openDevice(optionsOf(arguments, announce)));
    if (!against.empty())
      runners->push_back(compare::openDevice(optionsAgainst(arguments, against, announce)));
    Worker::Service service;
    for (const suite::Runner& runner : *runners) service.devices.push_back(runner.deviceName());
    service.serve = [&, runners](size_t i) {
      std::vector<bench::Side> sides{{runners->front(), cases[i]}};
      if (!against.empty())
        sides.push_back({runners->back(), against == runtime::kCudaDevice
                                              ? bench::wideTwinOf(cases[i], all)
                                              : cases[i]});
      return isolation::encode(bench::timeCase(sides, runs));
    };
    return service;
  };
  Worker worker(open, arguments.timeoutSeconds);
  bench::SuiteTime times{worker.devices(), runs};
  size_t failures = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    showProgress(i, cases.size(), cases[i].name);
    const bench::CaseTime& time =
        times.cases.emplace_back(isolation::decodeTime(worker.ask(i), cases[i].name));
    if (time.error.empty()) continue;
    printMessage(time.name + ": " + time.error);
    ++failures;
  }
  clearProgress();
  fmt::print("{}", arguments.json ? bench::toJson(times) : bench::toText(times));
  return finish(worker, failures);
}

}  // namespace ptxvk::cli
