// The HTML report.

#include <fmt/ranges.h>

#include <map>

#include "tools/compare/kernel_table.h"
#include "tools/compare/reports.h"
#include "translator/demangle.h"

namespace ptxvk::compare {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; padding: 0 1.5em; max-width: 84em; color: #1b1f24; background: #fff }
h1, h2, h3, td, summary { overflow-wrap: anywhere }
h1 { font-size: 1.5em } h2 { font-size: 1.25em; border-top: 1px solid #d0d7de; padding-top: 1em } h3 { font-size: 1em; margin-bottom: .2em }
table { border-collapse: collapse } td, th { padding: .15em 1em .15em 0; text-align: left; vertical-align: top }
.cases td { border-top: 1px solid #d0d7de } .cases td:nth-child(-n+2) { overflow-wrap: break-word }
pre { font: 13px/1.4 ui-monospace, monospace; background: #f6f8fa; padding: .7em; margin: .5em 0; overflow: auto; tab-size: 4 }
.passed { color: #176f2c } .failed { color: #b3261e; font-weight: bold }
.figures { display: flex; flex-wrap: wrap; gap: 1em 3em } figure { margin: 0 } figcaption { color: #57606a; font-size: .9em; max-width: 32em }
.bars td:first-child { text-align: right } .bars i { display: inline-block; height: .8em; background: #0969da; margin-right: .4em }
svg { background: #e6eaef; shape-rendering: crispEdges } .near { fill: #e3a008 } .wrong { fill: #b3261e }
.code { display: grid; grid-template-columns: 1fr 1fr; gap: 1em } .code pre { max-height: 36em } summary { cursor: pointer }
.kernels { margin-bottom: 2em } .context { display: grid; grid-template-columns: repeat(auto-fit, minmax(24em, 1fr)); gap: 1em } .context figure { min-width: 0 } mark { background: #ffe08a }
)";

std::string histogramOf(const Difference& difference) {
  constexpr uint64_t kLongestBar = 200;
  const uint64_t most = std::ranges::max(difference.histogram);
  if (most == 0) return "";
  std::string rows;
  for (size_t bar = 0; bar < kHistogramBars.size(); ++bar) {
    const uint64_t first = kHistogramBars[bar];
    const uint64_t last = bar + 1 < kHistogramBars.size() ? kHistogramBars[bar + 1] - 1 : 0;
    const uint64_t count = difference.histogram[bar];
    rows += fmt::format("<tr><td>{}{}<td><i style='width: {}px'></i>{}", first,
                        last == 0       ? " or more"
                        : last == first ? ""
                                        : fmt::format("–{}", last),
                        (count * kLongestBar + most - 1) / most, count);
  }
  return fmt::format(
      "<figure><table class=bars>{}</table><figcaption>Elements by their "
      "error{}</figcaption></figure>\n",
      rows, ir::isFloat(difference.type) ? " in ULP" : "");
}

std::string layoutOf(const Difference& difference) {
  const runtime::suite::Shape& shape = difference.shape;
  if (shape.size() < 2) return fmt::format("in rows of {}", difference.map.elementsPerRow);
  return fmt::format("in an array of shape ({}), from {} at the top left to {} at the bottom right",
                     fmt::join(shape, ", "), difference.placeOf(0),
                     difference.placeOf(difference.elements - 1));
}

std::string pictureOf(const Difference& difference) {
  const Map& map = difference.map;
  if (map.cells.empty()) return "";
  constexpr size_t kCellPixels = 6;
  const size_t rows = map.cells.size() / map.columns;
  std::array<std::string, 3> paths;
  for (size_t i = 0; i < map.cells.size(); ++i) {
    if (map.cells[i] != Map::Cell::Same)
      paths[static_cast<size_t>(map.cells[i])] +=
          fmt::format("M{} {}h1v1h-1z", i % map.columns, i / map.columns);
  }
  return fmt::format(
      "<figure><svg role=img aria-label='Where it differs' viewBox='0 0 {} {}' width={} "
      "height={}><path class=near d='{}'/><path class=wrong d='{}'/></svg>"
      "<figcaption>Where the elements differ, {}. Amber is within tolerance, and red is "
      "not.</figcaption></figure>\n",
      map.columns, rows, kCellPixels * map.columns, kCellPixels * rows, paths[1], paths[2],
      layoutOf(difference));
}

std::string numbered(const Listing& listing) {
  std::string text;
  size_t line = listing.firstLine;
  for (std::string_view rest = listing.ptx; !rest.empty(); ++line) {
    const size_t length = std::min(rest.find('\n'), rest.size() - 1) + 1;
    text += fmt::format("{:5} {}", line, rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return text;
}

std::string contextOf(const Divergence& divergence) {
  std::string figures;
  for (const Excerpt& excerpt : divergence.context) {
    figures += fmt::format("<figure><figcaption>{}</figcaption><pre>", escaped(excerpt.title));
    for (size_t i = 0; i < excerpt.lines.size(); ++i) {
      const std::string line =
          (excerpt.firstLine == 0 ? "" : fmt::format("{:5} ", excerpt.firstLine + i)) +
          escaped(excerpt.lines[i]);
      figures += (i == excerpt.marked ? "<mark>" + line + "</mark>" : line) + '\n';
    }
    figures += "</pre></figure>\n";
  }
  return figures.empty() ? "" : "<div class=context>" + figures + "</div>\n";
}

std::string oneLineOn(const CaseResult& result) {
  if (!result.error.empty()) return "did not run";
  if (!result.races.empty()) return "its warps race";
  const auto weight = [](const Difference& d) {
    return std::tuple(d.fails(), d.wrong != 0, d.hasErrors());
  };
  const auto worst = std::ranges::max_element(result.differences, {}, weight);
  return worst == result.differences.end() || !worst->hasErrors() ? "identical" : worst->describe();
}

class Page {
 public:
  void add(const CaseResult& result) {
    const std::string name = escaped(result.name);
    const std::string_view status = result.passed() ? "passed" : "failed";
    rows_ += fmt::format("<tr><td><a href='#case-{0}'>{0}</a><td class={1}>{1}<td>{2}\n", name,
                         status, escaped(oneLineOn(result)));
    sections_ += fmt::format("<section id='case-{0}'><h2>{0} <span class={1}>{1}</span></h2>\n",
                             name, status);
    if (!result.error.empty()) sections_ += "<pre>" + escaped(result.error) + "</pre>\n";
    if (result.divergence)
      sections_ += "<pre class=trace>" + escaped(describe(*result.divergence)) + "</pre>\n" +
                   contextOf(*result.divergence);
    for (const std::string& race : result.races) sections_ += "<pre>" + escaped(race) + "</pre>\n";
    for (const std::string& warning : result.warnings)
      sections_ += "<p>Warning: " + escaped(warning) + '\n';
    for (const Difference& d : result.differences) {
      if (!d.hasErrors()) continue;
      sections_ +=
          fmt::format("<h3>{}</h3><p>{}<div class=figures>{}{}</div>\n", escaped(d.describe()),
                      escaped(d.describeErrors()), histogramOf(d), pictureOf(d));
    }
    for (const Listing& listing : result.listings) addListing(listing, name);
    sections_ += "</section>\n";
  }

  [[nodiscard]] std::string body() const {
    return "<table class=cases><tr><th>Case<th>Result<th>Worst difference\n" + rows_ +
           "</table>\n" + sections_;
  }

 private:
  /// Each is shown once, at the first case that has it.
  void addListing(const Listing& listing, const std::string& caseName) {
    const auto [shown, isNew] = shownAt_.try_emplace({listing.ptx, listing.glsl}, caseName);
    if (!isNew) {
      sections_ += fmt::format("<p>The code of {0} is under <a href='#case-{1}'>{1}</a>.\n",
                               escaped(readableName(listing.kernel)), shown->second);
      return;
    }
    sections_ += fmt::format(
        "<details><summary>PTX and GLSL of {}</summary><div "
        "class=code><pre>{}</pre><pre>{}</pre></div></details>\n",
        escaped(readableName(listing.kernel)), escaped(numbered(listing)),
        listing.glsl.empty() ? "This device runs no GLSL." : escaped(listing.glsl));
  }

  std::string rows_;
  std::string sections_;
  std::map<std::pair<std::string_view, std::string_view>, std::string> shownAt_;
};

}  // namespace

std::string toHtml(const SuiteResult& results) {
  Page page;
  for (const bool passed : {false, true}) {
    for (const CaseResult& result : results.cases) {
      if (result.passed() == passed) page.add(result);
    }
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport "
      "content='width=device-width'>\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<p><strong>{2}</strong> on {3} with "
      "{4} math, "
      "against {5}.\n{6}</html>\n",
      escaped(results.suite), kStyle, summaryOf(results), escaped(results.device),
      nameOf(results.math),
      results.against.empty() ? "the stored references" : escaped(results.against),
      kernelTableOf(results) + page.body());
}

}  // namespace ptxvk::compare
