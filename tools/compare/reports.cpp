#include "tools/compare/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ptxvk::compare {
namespace {

/// One line for each buffer that is wrong.
std::string mismatches(const CaseResult& result, std::string_view prefix = "") {
  std::string text;
  for (const Difference& d : result.differences) {
    if (d.wrong != 0) text += fmt::format("{}{}\n", prefix, d.describe());
  }
  return text;
}

std::string summary(const SuiteResult& results) {
  return fmt::format("{} passed, {} failed", results.cases.size() - results.failures(),
                     results.failures());
}

/// For XML and HTML alike.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", int{c});
    } else {
      result += static_cast<unsigned char>(c) < ' ' && c != '\n' ? '?' : c;
    }
  }
  return result;
}

}  // namespace

bool CaseResult::passed() const {
  return error.empty() &&
         std::ranges::all_of(differences, [](const Difference& d) { return d.wrong == 0; });
}

size_t SuiteResult::failures() const {
  return static_cast<size_t>(std::ranges::count(cases, false, &CaseResult::passed));
}

std::string toText(const SuiteResult& results) {
  std::string text;
  for (const CaseResult& result : results.cases) {
    text += result.error.empty() ? mismatches(result, result.name + ": ")
                                 : result.name + ": did not run\n";
  }
  return text + summary(results) + '\n';
}

std::string toJson(const SuiteResult& results) {
  using Json = nlohmann::ordered_json;
  Json cases = Json::array();
  for (const CaseResult& result : results.cases) {
    Json& entry = cases.emplace_back(Json{{"name", result.name}, {"passed", result.passed()}});
    if (!result.error.empty()) entry["error"] = result.error;
    for (const Difference& d : result.differences) {
      Json& buffer = entry["results"].emplace_back(
          Json{{"name", d.name}, {"elements", d.elements}, {"wrong", d.wrong}});
      if (d.wrong != 0) buffer["firstWrong"] = d.firstWrong;
    }
  }
  const Json json{
      {"suite", results.suite},       {"device", results.device},
      {"math", nameOf(results.math)}, {"passed", results.cases.size() - results.failures()},
      {"failed", results.failures()}, {"cases", cases}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string toJunit(const SuiteResult& results) {
  const auto errors = static_cast<size_t>(
      std::ranges::count_if(results.cases, [](const auto& c) { return !c.error.empty(); }));
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"{}\" tests=\"{}\" "
      "failures=\"{}\" errors=\"{}\">\n",
      escaped(results.suite), results.cases.size(), results.failures() - errors, errors);
  for (const CaseResult& result : results.cases) {
    text += fmt::format(R"(  <testcase classname="{}" name="{}">)", escaped(results.suite),
                        escaped(result.name));
    if (!result.passed()) {
      text += fmt::format("<{0}>{1}</{0}>", result.error.empty() ? "failure" : "error",
                          escaped(result.error + mismatches(result)));
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n";
}

std::string toHtml(const SuiteResult& results) {
  std::string rows;
  for (const bool passed : {false, true}) {
    for (const CaseResult& result : results.cases) {
      if (result.passed() != passed) continue;
      rows += fmt::format("<tr><td>{0}<td class={1}>{1}<td><pre>{2}</pre>\n", escaped(result.name),
                          passed ? "passed" : "failed", escaped(result.error + mismatches(result)));
    }
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>{0}</title>
<style>
body {{ font-family: sans-serif; margin: 2em }}
table {{ border-collapse: collapse }}
td, th {{ border-bottom: 1px solid #ddd; padding: .3em 1em .3em 0; text-align: left; vertical-align: top }}
pre {{ margin: 0; white-space: pre-wrap }}
.passed {{ color: #176f2c }}
.failed {{ color: #b3261e; font-weight: bold }}
</style>
<h1>{0}</h1>
<p>{1} on {2}, with {3} math.</p>
<table>
<tr><th>Case<th>Result<th>Details
{4}</table>
</html>
)",
                     escaped(results.suite), summary(results), escaped(results.device),
                     nameOf(results.math), rows);
}

}  // namespace ptxvk::compare
