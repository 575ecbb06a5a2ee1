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
  std::string_view forF64AsBits;
};

/// A file named `*.fxx.glsl` is written once for both widths, and `*.f64.glsl` for doubles alone.
constexpr Substitution kSubstitutions[] = {
    {"Fxx", "F32", "F64", "F64"},
    {"RealBitsToWord", "floatBitsToUint", "doubleBitsToUint64", "uint64_t"},
    {"WordBitsToReal", "uintBitsToFloat", "uint64BitsToDouble", "uint64_t"},
    {"SignedWord", "int", "int64_t", "int64_t"},
    {"WordT", "uint", "uint64_t", "uint64_t"},
    {"RealT", "float", "double", "uint64_t"},
    {"isnan", "isnan", "isnan", "ptxIsNanF64"},
};

std::string instantiate(std::string text, std::string_view Substitution::*width) {
  for (const Substitution& substitution : kSubstitutions) {
    const std::string_view from = substitution.placeholder;
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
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
  /// The pieces of a `without_*` file replace earlier ones of the same names.
  Library(bool hasDoubles, bool hasFormatless) {
    const auto f64 = hasDoubles ? &Substitution::forF64 : &Substitution::forF64AsBits;
    for (const auto& [name, text] : shaders::supportSources()) {
      if (hasDoubles && name == "without_doubles.glsl") continue;
      if (hasFormatless && name == "without_formatless.glsl") continue;
      if (name.ends_with(".fxx.glsl")) add(instantiate(std::string(text), &Substitution::forF32));
      const bool isForDoubles = name.ends_with(".fxx.glsl") || name.ends_with(".f64.glsl");
      add(isForDoubles ? instantiate(std::string(text), f64) : std::string(text));
    }
  }

  void collect(std::string_view code, const Replacements& replacements, IdentifierSet& used,
               std::vector<bool>& isTaken, std::string& output) const {
    const auto take = [&](std::string_view piece) {
      collect(piece, replacements, used, isTaken, output);
      (output += piece) += "\n\n";
    };
    forEachIdentifier(code, [&](std::string_view name) {
      if (!used.insert(name).second) return;
      if (const auto own = replacements.find(name); own != replacements.end())
        return take(own->second);
      const auto found = pieceNamed_.find(name);
      if (found == pieceNamed_.end() || isTaken[found->second]) return;
      isTaken[found->second] = true;
      take(pieces_[found->second]);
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

std::string supportFor(const std::set<std::string_view>& names, const Target& target,
                       const Replacements& replacements, IdentifierSet& used) {
  static const Library kLibraries[2][2] = {{{false, false}, {false, true}},
                                           {{true, false}, {true, true}}};
  const Library& library = kLibraries[target.has(Feature::Float64)][target.hasFormatlessImages()];
  std::vector<bool> isTaken(library.size());
  std::string output;
  for (const std::string_view name : names)
    library.collect(name, replacements, used, isTaken, output);
  return output;
}

}  // namespace ptxvk::glsl
