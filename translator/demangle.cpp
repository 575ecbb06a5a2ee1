#include "translator/demangle.h"

#include <cxxabi.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace ptxvk {
namespace {

/// With its parameters, but without its result.
std::string signatureOf(std::string_view symbol) {
  std::string name(symbol);
  // The demangler also reads a name such as `f` as a type.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (text == nullptr) return name;
  name = text.get();
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  return name;
}

std::string withoutLastBrackets(std::string name, char opening, char closing) {
  int depth = 0;
  for (size_t at = name.size(); name.ends_with(closing) && at-- > 0;) {
    depth += name[at] == closing ? 1 : name[at] == opening ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::string readableName(std::string_view symbol) {
  return withoutLastBrackets(signatureOf(symbol), '(', ')');
}

std::vector<std::string> symbolsCalled(std::string_view name,
                                       std::span<const std::string> symbols) {
  if (std::ranges::find(symbols, name) != symbols.end()) return {std::string(name)};
  const std::string wanted = withoutSpaces(std::string(name));
  const auto endsWithWanted = [&](const std::string& text) {
    return text == wanted || text.ends_with("::" + wanted);
  };
  std::vector<std::string> whole;
  std::vector<std::string> shortened;
  for (const std::string& symbol : symbols) {
    const std::string signature = withoutSpaces(signatureOf(symbol));
    const std::string readable = withoutLastBrackets(signature, '(', ')');
    if (signature == wanted || readable == wanted) {
      whole.push_back(symbol);
    } else if (endsWithWanted(signature) || endsWithWanted(readable) ||
               endsWithWanted(withoutLastBrackets(readable, '<', '>'))) {
      shortened.push_back(symbol);
    }
  }
  return whole.empty() ? shortened : whole;
}

std::string listCandidates(std::span<const std::string> symbols) {
  constexpr size_t kLongestList = 24;
  if (symbols.empty()) return "none";
  std::vector<std::string> names;
  for (const std::string& symbol : symbols) names.push_back(readableName(symbol));
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(symbols.size(), kLongestList); ++i)
    shown.push_back(std::ranges::count(names, names[i]) > 1 ? signatureOf(symbols[i]) : names[i]);
  return fmt::format("'{}'{}", fmt::join(shown, "', '"),
                     symbols.size() > kLongestList
                         ? fmt::format(" and {} more", symbols.size() - kLongestList)
                         : "");
}

}  // namespace ptxvk
