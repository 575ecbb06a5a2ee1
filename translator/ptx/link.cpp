#include "translator/ptx/link.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/ptx/parser/parser.h"
#include "translator/ptx/passes/extract_kernel.h"

namespace ptxvk {

SourceFile link(std::span<const SourceFile> units) {
  SourceFile linked{units.empty() ? "" : units[0].name, {}};
  for (const SourceFile& unit : units) {
    if (!unit.text.starts_with(kUnitMarker)) {
      std::string name = unit.name;
      std::ranges::replace_if(
          name, [](unsigned char c) { return c < ' '; }, '?');
      linked.text += fmt::format("{}{}\n", kUnitMarker, name);
    }
    linked.text += unit.text;
    linked.text += '\n';
  }
  return linked;
}

Diagnostics findLinkErrors(std::string_view linked, size_t checkedBytes) {
  const ir::Module module = parser::parse(linked);
  Diagnostics errors = parser::allErrors(module);
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function& function = module.functions[id];
    if (function.isKernel && !function.blocks.empty() && function.location.offset < checkedBytes)
      passes::extractKernel(module, id, errors);
  }
  std::erase_if(errors, [](const Diagnostic& error) { return !error.breaksLink; });
  return errors;
}

std::vector<SourceFile> unitsOf(const SourceFile& module) {
  if (!module.text.starts_with(kUnitMarker)) return {module};
  std::vector<SourceFile> units;
  for (std::string_view rest = module.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    if (line.starts_with(kUnitMarker)) {
      units.push_back(
          {std::string(line.substr(kUnitMarker.size(), line.size() - kUnitMarker.size() - 1)), {}});
    } else {
      units.back().text += line;
    }
  }
  return units;
}

}  // namespace ptxvk
