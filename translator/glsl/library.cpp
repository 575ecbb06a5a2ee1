#include "translator/glsl/library.h"

#include <deque>
#include <unordered_map>
#include <vector>

#include "shaders/sources.h"
#include "translator/glsl/identifiers.h"

namespace ptxvk::glsl {
namespace {

struct Substitution {
  std::string_view placeholder;
  std::string_view forF32;
  std::string_view forF64;
};

/// A file named `*.fxx.glsl` is written once for both widths.
constexpr Substitution kSubstitutions[] = {
    {"Fxx", "F32", "F64"},
    {"RealBitsToWord", "floatBitsToUint", "doubleBitsToUint64"},
    {"WordBitsToReal", "uintBitsToFloat", "uint64BitsToDouble"},
    {"SignedWord", "int", "int64_t"},
    {"WordT", "uint", "uint64_t"},
    {"RealT", "float", "double"},
};

std::string instantiate(std::string text, std::string_view Substitution::*width) {
  for (const Substitution& substitution : kSubstitutions) {
    const std::string_view from = substitution.placeholder;
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
      text.replace(at, from.size(), substitution.*width);
    }
  }
  return text;
}

/// The name that a line at the left margin declares, if any.
std::string_view declaredBy(std::string_view line) {
  if (line.empty() || line[0] == ' ' || line[0] == '}' || line[0] == '/') return {};
  if (line.starts_with("layout(") || line.starts_with("spirv_"))
    line.remove_prefix(line.find(')') + 1);
  std::string_view name;
  forEachIdentifier(line.substr(0, line.find_first_of("(={[;")),
                    [&](std::string_view word) { name = word; });
  return name;
}

/// The library, cut into pieces at its blank lines.
class Library {
 public:
  Library() {
    for (const shaders::Source& source : shaders::supportSources()) {
      const std::string text(source.text);
      if (source.name.ends_with(".fxx.glsl")) {
        add(instantiate(text, &Substitution::forF32));
        add(instantiate(text, &Substitution::forF64));
      } else {
        add(text);
      }
    }
  }

  void collect(std::string_view code, IdentifierSet& used, std::vector<bool>& isTaken,
               std::string& output) const {
    forEachIdentifier(code, [&](std::string_view name) {
      if (!used.insert(name).second) return;
      const auto found = pieceNamed_.find(name);
      if (found == pieceNamed_.end() || isTaken[found->second]) return;
      isTaken[found->second] = true;
      collect(pieces_[found->second], used, isTaken, output);
      (output += pieces_[found->second]) += "\n\n";
    });
  }

  [[nodiscard]] size_t size() const { return pieces_.size(); }

 private:
  void add(std::string text) {
    std::string_view rest = texts_.emplace_back(std::move(text));
    while (!rest.empty()) {
      std::string_view piece = rest.substr(0, rest.find("\n\n"));
      rest.remove_prefix(std::min(rest.size(), piece.size() + 2));
      if (piece.ends_with('\n')) piece.remove_suffix(1);
      for (std::string_view lines = piece; !lines.empty();) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
        if (const std::string_view name = declaredBy(line); !name.empty())
          pieceNamed_[name] = pieces_.size();
      }
      pieces_.push_back(piece);
    }
  }

  std::deque<std::string> texts_;
  std::vector<std::string_view> pieces_;
  std::unordered_map<std::string_view, size_t> pieceNamed_;
};

}  // namespace

std::string supportFor(std::string_view code, IdentifierSet& used) {
  static const Library kLibrary;
  std::vector<bool> isTaken(kLibrary.size());
  std::string output;
  kLibrary.collect(code, used, isTaken, output);
  return output;
}

}  // namespace ptxvk::glsl
