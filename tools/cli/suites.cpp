// The commands that run a suite and write no reference.

#include <fmt/format.h>

#include "runtime/suite/npy.h"
#include "tools/bench/tables.h"
#include "tools/cli/cases.h"
#include "tools/cli/console.h"
#include "tools/compare/comparison.h"
#include "tools/compare/reports.h"

namespace ptxvk::cli {
namespace {

namespace suite = runtime::suite;
using compare::CaseResult;
using compare::SuiteResult;

template <typename Judge>
void runCases(const std::vector<suite::Case>& cases, SuiteResult& results, Judge judge) {
  for (const suite::Case& testCase : cases) {
    showProgress(results.cases.size(), cases.size(), testCase.name);
    const CaseResult& result = results.cases.emplace_back(judge(testCase));
    for (const std::string& warning : result.warnings)
      printMessage(fmt::format("warning: {}: {}", result.name, warning));
    if (!result.error.empty()) printMessage(result.name + ": " + result.error);
  }
  clearProgress();
}

void saveResults(const suite::Case& testCase, const suite::Outcome& outcome,
                 const std::filesystem::path& folder, bool asNpy) {
  runtime::OutputFiles files;
  for (size_t i = 0; i < testCase.expectations.size(); ++i) {
    const suite::Expectation& result = testCase.expectations[i];
    const std::filesystem::path path = folder / (result.name + (asNpy ? ".npy" : ".bin"));
    std::error_code ignored;
    if (!outcome.error.empty()) {
      // An earlier run's result must not pass for this one's.
      std::filesystem::remove(path, ignored);
    } else if (asNpy) {
      files.add(path, suite::toNpy(result.type, testCase.shapeOf(result, outcome.results[i].size()),
                                   outcome.results[i]));
    } else {
      files.add(path, outcome.results[i]);
    }
  }
  files.commit();
}

}  // namespace

int run(const SuiteArguments& arguments, const std::filesystem::path& output, bool asNpy) {
  const auto cases = selected(arguments, readSuite(arguments, suite::References::Ignored).cases);
  suite::Runner runner = openWithWarnings(arguments);
  SuiteResult results{arguments.suite, runner.deviceName(), arguments.options.translation.math};
  runCases(cases, results, [&](const suite::Case& testCase) {
    const suite::Outcome outcome = runner.run(testCase);
    saveResults(testCase, outcome, output / testCase.name, asNpy);
    return CaseResult{testCase.name, outcome.error};
  });
  if (arguments.json) {
    fmt::print("{}", compare::toJson(results));
  } else {
    fmt::print("Ran {} of {} cases on {}; results are in {}\n",
               results.cases.size() - results.failures(), results.cases.size(), results.device,
               output.string());
  }
  return results.failures() == 0 ? kSuccess : kFailure;
}

int compare(const SuiteArguments& arguments, const CompareArguments& choices) {
  compare::Settings settings{.options = optionsOf(arguments),
                             .traces = choices.traces,
                             .keepsListings = !choices.report.empty()};
  if (!choices.against.empty() || choices.traces) {
    settings.against =
        optionsAgainst(arguments, choices.against.empty() ? std::string(compare::kReferenceDevice)
                                                          : choices.against);
  }
  auto cases =
      selected(arguments, readSuite(arguments, settings.against ? suite::References::Ignored
                                                                : suite::References::Required)
                              .cases);
  if (const suite::Tolerance& given = choices.tolerance;
      given.ulp || given.absolute || given.relative) {
    for (suite::Case& testCase : cases) {
      for (suite::Expectation& expected : testCase.expectations) expected.tolerance = given;
      // What a case does not expect takes its tolerance from what it does.
      if (testCase.expectations.empty()) testCase.expectations.push_back({.tolerance = given});
    }
  }

  compare::Comparison comparison(settings);
  SuiteResult results{arguments.suite, comparison.deviceName(), arguments.options.translation.math,
                      comparison.otherName()};
  runCases(cases, results,
           [&](const suite::Case& testCase) { return comparison.compare(testCase); });
  fmt::print("{}", arguments.json ? compare::toJson(results) : compare::toText(results));
  if (!choices.report.empty()) runtime::writeFile(choices.report, compare::toHtml(results));
  if (!choices.junit.empty()) runtime::writeFile(choices.junit, compare::toJunit(results));
  return results.failures() == 0 ? kSuccess : kFailure;
}

int bench(const SuiteArguments& arguments, const std::string& against, unsigned runs) {
  const std::vector<suite::Case> all = readSuite(arguments, suite::References::IfPresent).cases;
  const std::vector<suite::Case> cases = selected(arguments, all);
  suite::Runner own = compare::openDevice(optionsOf(arguments));
  std::optional<suite::Runner> other;
  bench::SuiteTime times{{own.deviceName()}, runs};
  if (!against.empty())
    times.devices.push_back(
        other.emplace(compare::openDevice(optionsAgainst(arguments, against))).deviceName());

  int status = kSuccess;
  for (const suite::Case& testCase : cases) {
    showProgress(times.cases.size(), cases.size(), testCase.name);
    std::vector<bench::Side> sides{{own, testCase}};
    if (other)
      sides.push_back(
          {*other, against == runtime::kCudaDevice ? bench::wideTwinOf(testCase, all) : testCase});
    const bench::CaseTime& time = times.cases.emplace_back(bench::timeCase(sides, runs));
    if (time.error.empty()) continue;
    printMessage(time.name + ": " + time.error);
    status = kFailure;
  }
  clearProgress();
  fmt::print("{}", arguments.json ? bench::toJson(times) : bench::toText(times));
  return status;
}

}  // namespace ptxvk::cli
