// The commands that run a suite.

#include <fmt/format.h>

#include "runtime/error.h"
#include "runtime/suite/runner.h"
#include "tools/bench/tables.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/compare/difference.h"
#include "tools/compare/reports.h"

namespace ptxvk::cli {
namespace {

namespace suite = runtime::suite;
using compare::CaseResult;
using compare::SuiteResult;

std::vector<suite::Case> readCases(const SuiteArguments& arguments, suite::References references) {
  suite::Suite read = suite::readSuite(arguments.suite, references);
  for (const std::string& warning : read.warnings) printMessage("warning: " + warning);
  if (read.cases.empty()) throw runtime::InputError(arguments.suite + " has no cases");
  return std::move(read.cases);
}

std::vector<suite::Case> filterCases(const SuiteArguments& arguments,
                                     std::vector<suite::Case> cases) {
  std::erase_if(cases, [&](const suite::Case& c) {
    return c.name.find(arguments.filter) == std::string::npos;
  });
  if (cases.empty()) {
    throw runtime::InputError(
        fmt::format("no case of {} has '{}' in its name", arguments.suite, arguments.filter));
  }
  return cases;
}

std::vector<suite::Case> selectCases(const SuiteArguments& arguments,
                                     suite::References references) {
  return filterCases(arguments, readCases(arguments, references));
}

/// The device to compare with, as it is.
runtime::Options optionsAgainst(runtime::Options options, const std::string& device) {
  options.device = device;
  options.profile.reset();
  options.output = stderr;
  return options;
}

/// Runs each case, and lets `judge` add to its result.
template <typename Judge>
SuiteResult runCases(const SuiteArguments& arguments, const std::vector<suite::Case>& cases,
                     Judge judge) {
  runtime::Options options = arguments.options;
  if (arguments.json) options.output = stderr;
  suite::Runner runner(options);
  SuiteResult results{arguments.suite, runner.deviceName(), arguments.options.translation.math};
  for (const suite::Case& testCase : cases) {
    showProgress(results.cases.size(), cases.size(), testCase.name);
    const suite::Outcome outcome = runner.run(testCase);
    CaseResult& result = results.cases.emplace_back(CaseResult{testCase.name, outcome.error});
    judge(testCase, outcome, result);
    if (!result.error.empty()) printMessage(result.name + ": " + result.error);
  }
  clearProgress();
  return results;
}

}  // namespace

int run(const SuiteArguments& arguments, const std::filesystem::path& output) {
  const auto save = [&](const suite::Case& testCase, const suite::Outcome& outcome, CaseResult&) {
    runtime::OutputFiles files;
    for (size_t i = 0; i < testCase.expectations.size(); ++i) {
      const std::filesystem::path path =
          output / testCase.name / (testCase.expectations[i].name + ".bin");
      // An earlier run's result must not pass for this one's.
      std::error_code ignored;
      outcome.error.empty() ? files.add(path, outcome.results[i])
                            : void(std::filesystem::remove(path, ignored));
    }
    files.commit();
  };
  const SuiteResult results =
      runCases(arguments, selectCases(arguments, suite::References::Ignored), save);
  if (arguments.json) {
    fmt::print("{}", compare::toJson(results));
  } else {
    fmt::print("Ran {} of {} cases on {}; results are in {}\n",
               results.cases.size() - results.failures(), results.cases.size(), results.device,
               output.string());
  }
  return results.failures() == 0 ? kSuccess : kFailure;
}

int compare(const SuiteArguments& arguments, const CompareArguments& comparison) {
  const bool usesReferences = comparison.against.empty();
  const auto cases = selectCases(
      arguments, usesReferences ? suite::References::Required : suite::References::Ignored);
  std::optional<suite::Runner> other;
  if (!usesReferences) other.emplace(optionsAgainst(arguments.options, comparison.against));
  const auto judge = [&](const suite::Case& testCase, const suite::Outcome& outcome,
                         CaseResult& result) {
    if (!outcome.error.empty()) return;
    const suite::Outcome second = other ? other->run(testCase) : suite::Outcome{};
    if (!second.error.empty())
      result.error = fmt::format("on {}: {}", other->deviceName(), second.error);
    for (size_t i = 0; i < testCase.expectations.size() && result.error.empty(); ++i) {
      const suite::Expectation& expected = testCase.expectations[i];
      result.differences.push_back(compare::findDifference(
          expected, outcome.results[i], other ? second.results[i] : expected.reference->load()));
    }
  };
  const SuiteResult results = runCases(arguments, cases, judge);
  fmt::print("{}", arguments.json ? compare::toJson(results) : compare::toText(results));
  if (!comparison.report.empty()) runtime::writeFile(comparison.report, compare::toHtml(results));
  if (!comparison.junit.empty()) runtime::writeFile(comparison.junit, compare::toJunit(results));
  return results.failures() == 0 ? kSuccess : kFailure;
}

int bench(const SuiteArguments& arguments, const std::string& against, unsigned runs) {
  const std::vector<suite::Case> all = readCases(arguments, suite::References::IfPresent);
  const std::vector<suite::Case> cases = filterCases(arguments, all);
  runtime::Options options = arguments.options;
  options.output = stderr;
  suite::Runner own(options);
  std::optional<suite::Runner> other;
  bench::SuiteTime times{{own.deviceName()}, runs};
  if (!against.empty())
    times.devices.push_back(other.emplace(optionsAgainst(options, against)).deviceName());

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
