#include "translator/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace ptxvk {

std::string readableName(std::string_view symbol) {
  std::string name(symbol);
  // The demangler also reads a name such as `f` as a type.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (text == nullptr) return name;
  name = text.get();
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  int depth = 0;
  for (size_t at = name.size(); name.ends_with(')') && at-- > 0;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace ptxvk
