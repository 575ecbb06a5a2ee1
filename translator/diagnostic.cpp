#include "translator/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace ptxvk {
namespace {

/// Generated PTX can hold a whole table on one line, so only this much surrounds the caret.
constexpr size_t kContextWidth = 100;

std::string printable(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c == '\t' || c == '\r' || c == '\n') c = ' ';
    if (c < ' ' || c > '~') c = '?';
  }
  return result;
}

}  // namespace

size_t lineNumberAt(std::string_view text, Location location) {
  return 1 + static_cast<size_t>(std::ranges::count(text.substr(0, location.offset), '\n'));
}

std::vector<PlacedDiagnostic> place(const SourceFile& source, Diagnostics diagnostics) {
  const auto key = [](const Diagnostic& d) { return std::tie(d.location.offset, d.cause); };
  std::ranges::sort(diagnostics, {}, key);

  const std::string_view text = source.text;
  std::vector<PlacedDiagnostic> result;
  size_t line = 1;
  size_t lineStart = 0;
  size_t lineEnd = std::min(text.find('\n'), text.size());
  std::string file = source.name;
  const Diagnostic* previous = nullptr;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (previous != nullptr && key(*previous) == key(diagnostic)) continue;
    previous = &diagnostic;
    const size_t offset = std::min<size_t>(diagnostic.location.offset, text.size());
    while (lineEnd < offset) {
      const std::string_view passed = text.substr(lineStart, lineEnd - lineStart);
      if (passed.starts_with(kUnitMarker) && text.starts_with(kUnitMarker)) {
        file = passed.substr(kUnitMarker.size());
        line = 0;
      }
      lineStart = lineEnd + 1;
      lineEnd = std::min(text.find('\n', lineStart), text.size());
      ++line;
    }
    const size_t first = offset - std::min(offset - lineStart, kContextWidth);
    const size_t last = std::min(lineEnd, offset + kContextWidth);
    result.push_back({file, line, offset - lineStart + 1, printable(diagnostic.cause),
                      fmt::format("{}\n{:>{}}\n", printable(text.substr(first, last - first)), '^',
                                  offset - first + 1)});
  }
  return result;
}

std::string describe(const SourceFile& source, Diagnostics diagnostics) {
  std::string text;
  for (const auto& [file, line, column, cause, excerpt] : place(source, std::move(diagnostics))) {
    text += fmt::format("{}:{}:{}: error: {}\n{}", file, line, column, cause, excerpt);
  }
  return text;
}

}  // namespace ptxvk
