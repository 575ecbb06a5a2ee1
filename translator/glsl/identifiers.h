#pragma once

#include <string>
#include <string_view>

namespace ptxvk::glsl {

/// The kinds of PTX name that are visible to the whole shader. Each has a prefix of its own.
enum class GlobalKind : uint8_t { Function, Variable, Parameter };

/// A legal GLSL name close to a PTX one. It may equal another result, but never a keyword of GLSL
/// or Metal, a built-in or a name of the support library, and a local name never equals a global
/// one.
std::string localIdentifier(std::string_view ptxName);
std::string globalIdentifier(GlobalKind kind, std::string_view ptxName);
/// Without the kernel's long name, which compilers put in front of each parameter's.
std::string parameterIdentifier(const std::string& kernel, std::string_view ptxName);

inline bool isIdentifierPart(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// Calls `visit` on each identifier of GLSL text, outside its comments.
template <typename Visit>
void forEachIdentifier(std::string_view text, Visit visit) {
  for (size_t at = 0; at < text.size();) {
    while (at + 1 < text.size() && text[at] == ' ') ++at;
    const size_t start = at;
    while (at < text.size() && isIdentifierPart(text[at])) ++at;
    if (at > start) {
      if (text[start] > '9') visit(text.substr(start, at - start));
    } else {
      at = text[at] == '/' && text.substr(at).starts_with("//") ? text.find('\n', at) : at + 1;
    }
  }
}

}  // namespace ptxvk::glsl
