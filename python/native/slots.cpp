#include "python/native/slots.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "tools/starter/usage.h"
#include "translator/demangle.h"

namespace ptxvk::python {
namespace {

Slot slotOf(const ir::Variable& variable) {
  const bool isScalar = !variable.isArray && variable.elements == 1;
  return {variable.name, std::string(isScalar ? ir::nameOf(variable.type) : ""), variable.size()};
}

}  // namespace

std::vector<Slot> parametersOf(const runtime::Program& program, std::string_view kernel) {
  const ir::Module& module = program.module();
  const ir::Function& function = module.functions[program.kernelNamed(kernel)];
  if (!function.errors.empty())
    throw runtime::KernelError(describe(program.source(), function.errors));

  const auto usages = starter::findUsage(module, function);
  for (const auto& [origin, usage] : usages) {
    if (usage.kind == starter::Usage::Kind::Pointer) continue;
    throw runtime::KernelError(fmt::format(
        "'{}' uses '{}' as a texture or a surface, which cannot be bound from Python; run it in a "
        "suite, which 'ptxvk init' writes",
        readableName(kernel), module.variables[origin.first].name));
  }
  std::vector<Slot> slots;
  for (const ir::Operand& parameter : function.parameters) {
    Slot& slot = slots.emplace_back(slotOf(module.variables[parameter.id]));
    if (const auto used = usages.find({parameter.id, 0}); used != usages.end())
      slot.pointee = ir::nameOf(used->second.element);
  }
  return slots;
}

Slot variableCalled(const runtime::Program& program, std::string_view name) {
  std::vector<std::string> symbols;
  std::map<std::string, Slot> slots;
  for (const ir::Variable& variable : program.module().variables) {
    if (!variable.isInModuleBlock() || ir::isOpaque(variable.type)) continue;
    if (slots.emplace(variable.name, slotOf(variable)).second) symbols.push_back(variable.name);
  }
  return slots.at(symbolCalled(name, symbols, program.source().name, "variable"));
}

std::string symbolCalled(std::string_view name, const std::vector<std::string>& symbols,
                         std::string_view owner, std::string_view kind) {
  const std::vector<std::string> found = symbolsCalled(name, symbols);
  if (found.size() == 1) return found[0];
  throw runtime::InputError(
      found.empty()
          ? fmt::format("{} has no {} '{}'; it has {}", owner, kind, name, listCandidates(symbols))
          : fmt::format("in {}, '{}' may be any of {}", owner, name, listCandidates(found)));
}

}  // namespace ptxvk::python
