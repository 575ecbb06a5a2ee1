#include "tools/bench/tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "translator/demangle.h"

namespace ptxvk::bench {

std::string toText(const SuiteTime& times) {
  const bool isCompared = times.devices.size() > 1;
  size_t width = 14;
  for (const CaseTime& time : times.cases) {
    for (const KernelTime& kernel : time.kernels)
      width = std::max(width, time.name.size() + 1 + readableName(kernel.kernel).size());
  }
  std::string text = fmt::format(
      "{}; {} runs\n{:{}} launches   median µs  spread{}\n", fmt::join(times.devices, " against "),
      times.runs, "case and kernel", width + 1, isCompared ? "  against µs  spread   ratio" : "");
  for (const CaseTime& time : times.cases) {
    if (!time.error.empty()) text += time.name + " failed\n";
    for (const KernelTime& kernel : time.kernels) {
      text += fmt::format("{:{}} {:8}", time.name + ' ' + readableName(kernel.kernel), width + 1,
                          kernel.launches);
      for (const auto& [median, spread] : kernel.seconds)
        text += fmt::format(" {:11.1f} {:6.1f}%", median * 1e6, spread * 100);
      text += isCompared ? fmt::format(" {:7.2f}\n", kernel.ratio()) : "\n";
    }
  }
  if (const std::optional<Ratios> ratios = ratiosOf(times.cases)) {
    text += fmt::format("The ratios have a geometric mean of {:.2f}, and the worst is {:.2f}.\n",
                        ratios->geometricMean, ratios->worst);
  }
  return text;
}

std::string toJson(const SuiteTime& times) {
  using Json = nlohmann::ordered_json;
  const auto summary = [](const Summary& seconds) {
    return Json{{"medianSeconds", seconds.median}, {"spread", seconds.spread}};
  };
  Json json{{"device", times.devices[0]}, {"runs", times.runs}, {"cases", Json::array()}};
  for (const CaseTime& time : times.cases) {
    Json& entry = json["cases"].emplace_back(
        Json{{"name", time.name}, {"passed", time.error.empty()}, {"kernels", Json::array()}});
    if (!time.error.empty()) entry["error"] = time.error;
    for (const KernelTime& kernel : time.kernels) {
      Json& row = entry["kernels"].emplace_back(
          Json{{"name", kernel.kernel}, {"launches", kernel.launches}});
      row.update(summary(kernel.seconds[0]));
      if (kernel.seconds.size() > 1)
        row.update({{"against", summary(kernel.seconds[1])}, {"ratio", kernel.ratio()}});
    }
  }
  if (times.devices.size() > 1) json["against"] = times.devices[1];
  if (const std::optional<Ratios> ratios = ratiosOf(times.cases))
    json.update({{"meanRatio", ratios->geometricMean}, {"worstRatio", ratios->worst}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace ptxvk::bench
