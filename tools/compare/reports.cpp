#include "tools/compare/reports.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "translator/demangle.h"

namespace ptxvk::compare {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The differences that `prefix` starts a line for, and the trace.
std::string mismatches(const CaseResult& result, std::string_view prefix, bool showsTolerated) {
  std::string text;
  for (const Difference& d : result.differences) {
    if (d.wrong != 0 || (d.hasErrors() && (showsTolerated || d.hasWideReference)))
      text += fmt::format("{}{}\n  {}\n", prefix, d.describe(), d.describeErrors());
  }
  for (const std::string& race : result.races)
    text += fmt::format("{}{}; to accept races between warps, add --accept-races\n", prefix, race);
  return result.divergence ? text + describe(*result.divergence) : text;
}

Json toJson(const Difference& d) {
  Json json{{"name", d.name},
            {"type", ir::nameOf(d.type)},
            {"elements", d.elements},
            {"differing", d.differing},
            {"wrong", d.wrong}};
  const bool hasShape = d.shape.size() > 1;
  if (hasShape) json["shape"] = d.shape;
  if (hasShape && d.wrong != 0) json["firstWrongAt"] = d.indicesOf(d.firstWrong);
  if (!d.kernel.empty()) json["kernel"] = d.kernel;
  if (d.launch != 0) json["launch"] = d.launch;
  if (d.wrong != 0)
    json.update({{"firstWrong", d.firstWrong},
                 {"dependsOnOrder", d.order != Order::Irrelevant},
                 {"undecided", d.order == Order::LeavesUndecided}});
  if (!d.hasErrors()) return json;
  const auto largest = [&](const Largest& worst) {
    Json entry{{"error", worst.error}, {"index", worst.index}};
    if (hasShape) entry["at"] = d.indicesOf(worst.index);
    return entry;
  };
  json.update({{"ulp", largest(d.ulp)},
               {"abs", largest(d.absolute)},
               {"rel", largest(d.relative)},
               {"nanMismatches", d.nans},
               {"infinityMismatches", d.infinities},
               {"zeroSignMismatches", d.zeroSigns}});
  return json;
}

Json toJson(const Divergence& divergence) {
  Json json{{"kernel", divergence.kernel}, {"remark", divergence.remark}};
  if (divergence.file.empty()) return json;
  const auto value = [](const Divergence::Value& v) {
    return Json{{"name", v.name}, {"found", v.found}, {"expected", v.expected}};
  };
  json.update({{"file", divergence.file},
               {"line", divergence.line},
               {"instruction", divergence.instruction},
               {"block", divergence.block},
               {"thread", divergence.thread},
               {"result", value(divergence.result)},
               {"operands", Json::array()}});
  for (const Divergence::Value& operand : divergence.operands)
    json["operands"].push_back(value(operand));
  if (!divergence.cudaLine.empty()) json["cudaLine"] = divergence.cudaLine;
  return json;
}

}  // namespace

std::string summaryOf(const SuiteResult& results) {
  return fmt::format("{} passed, {} failed", results.cases.size() - results.failures(),
                     results.failures());
}

std::string describe(const Divergence& divergence) {
  if (divergence.file.empty())
    return fmt::format("Trace of {}: {}\n", readableName(divergence.kernel), divergence.remark);
  std::string text = fmt::format(
      "First difference in {}, thread ({}) of block ({}):\n  {}:{}: {}\n",
      readableName(divergence.kernel), fmt::join(divergence.thread, ","),
      fmt::join(divergence.block, ","), divergence.file, divergence.line, divergence.instruction);
  if (!divergence.cudaLine.empty()) text += fmt::format("  from {}\n", divergence.cudaLine);
  const auto add = [&](const Divergence::Value& value) {
    text += fmt::format("  {} = {}{}\n", value.name, value.found,
                        value.found == value.expected ? "" : ", expected " + value.expected);
  };
  std::ranges::for_each(divergence.operands, add);
  add(divergence.result);
  return text + "  " + divergence.remark + '\n';
}

std::string escaped(std::string_view text) {
  std::string result;
  // The round trip replaces what is not UTF-8.
  for (const char c : Json::parse(dump(text, -1)).get<std::string>()) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", int{c});
    } else if (c != '\r') {
      result += static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t' ? '?' : c;
    }
  }
  return result;
}

std::string toText(const SuiteResult& results) {
  std::string text;
  for (const CaseResult& result : results.cases) {
    text += mismatches(result, result.name + ": ", !results.against.empty());
    if (!result.error.empty()) text += result.name + ": did not run\n";
  }
  return text + summaryOf(results) + '\n';
}

std::string toJson(const SuiteResult& results) {
  Json json{{"suite", results.suite},
            {"device", results.device},
            {"math", nameOf(results.math)},
            {"passed", results.cases.size() - results.failures()},
            {"failed", results.failures()}};
  if (!results.against.empty()) json["against"] = results.against;
  Json& cases = json["cases"] = Json::array();
  for (const CaseResult& result : results.cases) {
    Json& entry = cases.emplace_back(Json{{"name", result.name}, {"passed", result.passed()}});
    if (!result.error.empty()) entry["error"] = result.error;
    if (!result.warnings.empty()) entry["warnings"] = result.warnings;
    if (!result.races.empty()) entry["races"] = result.races;
    for (const Difference& difference : result.differences)
      entry["results"].push_back(toJson(difference));
    if (result.divergence) entry["trace"] = toJson(*result.divergence);
  }
  return dump(json, 2) + '\n';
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
                          escaped(result.error + mismatches(result, "", false)));
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n";
}

}  // namespace ptxvk::compare
