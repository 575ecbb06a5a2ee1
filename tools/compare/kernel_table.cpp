#include "tools/compare/kernel_table.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "tools/compare/reports.h"
#include "translator/demangle.h"

namespace ptxvk::compare {
namespace {

struct KernelRow {
  /// Several, where stored references judge only what they left together.
  std::vector<std::string> kernels;
  std::set<std::string> cases{};
  bool fails = false;
  uint64_t wrong = 0;
  double ulp = 0;
  double absolute = 0;
  double relative = 0;
  /// The case to look at first, and what to say of it.
  std::string worstCase{};
  std::string where{};
  std::pair<bool, double> worstWeight{};

  void offer(const CaseResult& result, std::pair<bool, double> weight, std::string remark) {
    fails |= weight.first;
    if (!worstCase.empty() && weight <= worstWeight) return;
    worstWeight = weight;
    worstCase = result.name;
    where = std::move(remark);
  }

  void add(const CaseResult& result, const Difference& d) {
    if (!d.hasErrors()) return;
    if (d.fails()) wrong += d.wrong;
    if (ir::isFloat(d.type)) ulp = std::max(ulp, d.ulp.error);
    absolute = std::max(absolute, d.absolute.error);
    relative = std::max(relative, d.relative.error);
    offer(result, {d.fails(), d.ulp.error},
          d.name + d.placeOf(d.ulp.error > 0 ? d.ulp.index : d.firstWrong));
  }
};

std::vector<KernelRow> kernelRowsOf(const SuiteResult& results) {
  std::map<std::vector<std::string>, KernelRow> byKernels;
  for (const CaseResult& result : results.cases) {
    const auto rowOf = [&](const std::vector<std::string>& kernels) -> KernelRow& {
      KernelRow& row = byKernels.try_emplace(kernels, KernelRow{kernels}).first->second;
      row.cases.insert(result.name);
      return row;
    };
    if (!result.error.empty()) rowOf(result.kernels).offer(result, {true, 0}, "did not run");
    if (!result.races.empty()) rowOf(result.kernels).offer(result, {true, 0}, "its warps race");
    for (const Difference& d : result.differences)
      rowOf(d.kernel.empty() ? result.kernels : std::vector{d.kernel}).add(result, d);
    // Side by side, a launch that changes nothing has been compared too.
    if (results.against.empty() || !result.error.empty()) continue;
    for (const std::string& kernel : result.kernels) rowOf({kernel});
  }
  std::vector<KernelRow> rows;
  rows.reserve(byKernels.size());
  for (auto& entry : byKernels) rows.push_back(std::move(entry.second));
  std::ranges::stable_sort(rows, std::greater{}, [](const KernelRow& row) {
    return std::tuple(row.fails, row.ulp, row.absolute);
  });
  return rows;
}

}  // namespace

std::string kernelTableOf(const SuiteResult& results) {
  std::string table =
      "<table class='cases kernels'><tr><th>Kernel<th>Result<th>Cases<th>Wrong elements<th>Worst "
      "ULP<th>Worst absolute<th>Worst relative<th>Where\n";
  for (KernelRow& row : kernelRowsOf(results)) {
    for (std::string& kernel : row.kernels) kernel = escaped(readableName(kernel));
    table +=
        fmt::format("<tr><td>{0}<td class={1}>{1}<td>{2}<td>{3}<td>{4}<td>{5:.3g}<td>{6:.3g}<td>",
                    fmt::join(row.kernels, ", "), row.fails ? "failed" : "passed", row.cases.size(),
                    row.wrong, showUlp(row.ulp), row.absolute, row.relative);
    table += row.worstCase.empty() ? "identical\n"
                                   : fmt::format("<a href='#case-{0}'>{0}</a>: {1}\n",
                                                 escaped(row.worstCase), escaped(row.where));
  }
  return table + "</table>\n";
}

}  // namespace ptxvk::compare
