#include "tools/compare/reference/cuda_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "translator/ptx/ir/module.h"

namespace ptxvk::reference {
namespace {

using LineEntry = ir::LineTable::Entry;

/// The line of the call that a `.loc` was inlined at, or 0.
uint64_t callerLineOf(std::string_view text, const LineEntry& entry) {
  constexpr std::string_view kKeyword = "inlined_at";
  text = text.substr(entry.start.offset);
  text = text.substr(0, text.find('\n'));
  const size_t at = text.find(kKeyword);
  uint64_t file = 0;
  uint64_t line = 0;
  if (at != std::string_view::npos)
    std::istringstream(std::string(text.substr(at + kKeyword.size()))) >> file >> line;
  return line;
}

}  // namespace

std::vector<CudaLine> cudaLinesAt(const ir::Module& module, const SourceFile& source,
                                  Location location) {
  uint32_t functionStart = 0;
  for (const ir::Function& function : module.functions) {
    if (function.location.offset <= location.offset)
      functionStart = std::max(functionStart, function.location.offset);
  }
  const ir::LineTable& table = *module.lines;
  const auto after = [&](uint32_t offset) {
    return std::ranges::upper_bound(table.entries, offset, {},
                                    [](const LineEntry& entry) { return entry.start.offset; });
  };
  const auto latest = std::make_reverse_iterator(after(location.offset));
  const auto end = std::make_reverse_iterator(after(functionStart));
  if (latest == end) return {};

  auto outermost = latest;
  while (const uint64_t line = callerLineOf(source.text, *outermost)) {
    const auto caller = std::ranges::find(outermost + 1, end, line, &LineEntry::line);
    if (caller == end) break;
    outermost = caller;
  }
  std::vector<CudaLine> lines;
  const auto add = [&](const LineEntry& entry) {
    const auto file = table.files.find(entry.file);
    if (entry.line != 0 && file != table.files.end()) lines.push_back({file->second, entry.line});
  };
  add(*latest);
  if (outermost != latest) add(*outermost);
  return lines;
}

std::string spell(const std::vector<CudaLine>& lines) {
  std::string text;
  for (const auto& [file, line] : lines)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ", inlined at ", file, line);
  return text;
}

}  // namespace ptxvk::reference
