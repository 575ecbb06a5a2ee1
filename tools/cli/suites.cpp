// The commands that run a suite.

#include <fmt/format.h>

#include "runtime/error.h"
#include "runtime/suite/runner.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/compare/difference.h"
#include "tools/compare/reports.h"

namespace ptxvk::cli {
namespace {

namespace suite = runtime::suite;
using compare::CaseResult;
using compare::SuiteResult;

std::vector<suite::Case> selectCases(const SuiteArguments& arguments,
                                     suite::References references) {
  suite::Suite read = suite::readSuite(arguments.suite, references);
  for (const std::string& warning : read.warnings) printMessage("warning: " + warning);
  if (read.cases.empty()) throw runtime::InputError(arguments.suite + " has no cases");
  std::erase_if(read.cases, [&](const suite::Case& c) {
    return c.name.find(arguments.filter) == std::string::npos;
  });
  if (read.cases.empty()) {
    throw runtime::InputError(
        fmt::format("no case of {} has '{}' in its name", arguments.suite, arguments.filter));
  }
  return std::move(read.cases);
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
      runCases(arguments, selectCases(arguments, suite::References::Optional), save);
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
      arguments, usesReferences ? suite::References::Required : suite::References::Optional);
  std::optional<suite::Runner> other;
  if (!usesReferences) {
    runtime::Options options = arguments.options;
    options.device = comparison.against;
    options.profile.reset();
    options.output = stderr;
    other.emplace(options);
  }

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

}  // namespace ptxvk::cli
