#include "translator/glsl/print.h"

#include <fmt/format.h>

#include "translator/glsl/fixed_bindings.h"
#include "translator/glsl/identifiers.h"
#include "translator/glsl/interface.h"
#include "translator/glsl/requirements.h"
#include "translator/glsl/statements.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::glsl {
namespace {

Manifest describeKernel(const shader::Module& module, const ir::Module& ptx, const Target& target,
                        MathMode math) {
  const ir::Function& kernel = ptx.functions[0];
  Manifest manifest;
  manifest.kernel = kernel.name;
  manifest.addressSize = ptx.addressSize;
  manifest.math = math;
  manifest.parameterBytes = module.parameterBytes;
  manifest.variableBlockBytes = ptx.blockBytes;
  manifest.variableBlockAlignment = ptx.blockAlignment;
  manifest.subgroupSize = module.usesWarps ? target.subgroupSize : 0;
  manifest.warpSize = target.warpSize;
  manifest.features = module.features;
  for (const ir::Operand& formal : kernel.parameters)
    manifest.parameters.push_back(Manifest::Field::of(ptx.variables[formal.id]));
  for (const ir::Variable& variable : ptx.variables) {
    if (variable.isInModuleBlock()) manifest.variables.push_back({Manifest::Field::of(variable)});
  }
  for (auto [name, values] : kernel.tuning) {
    values.resize(3, 1);
    if (name == "maxntid") manifest.maxThreads = values[0] * values[1] * values[2];
    if (name == "reqntid") manifest.requiredBlock = {values[0], values[1], values[2]};
  }
  return manifest;
}

}  // namespace

TranslatedKernel print(const shader::Module& module, const ir::Module& ptx, const Target& target,
                       MathMode math, Diagnostics& diagnostics) {
  const Usage usage(module);
  Manifest manifest = describeKernel(module, ptx, target, math);
  const Replacements replacements = module.fixedBindings.empty()
                                        ? accessesToArrays(usage)
                                        : declareFixedBindings(module, target, manifest);
  IdentifierSet used;
  const std::string support = supportFor(usage.identifiers, target, replacements, used);
  const std::string interface = declareInterface(module, usage, used, target, manifest);
  const std::string header = declareRequirements(module, used, target, manifest);
  (manifest.features - target.features).forEach([&](Feature feature) {
    diagnostics.push_back(
        {ptx.functions[0].location,
         fmt::format("this kernel needs {}, which the target lacks", nameOf(feature))});
  });

  std::string text =
      fmt::format("#version 460\n// {}: {}-bit PTX, translated by ptxvk with {} math.\n{}\n{}{}",
                  manifest.kernel, ptx.addressSize, nameOf(math), header, interface, support);
  for (size_t index = module.functions.size(); index-- > 0;) {
    writeFunction(module, index, usage, ptx.lines.get(), text);
    if (index != 0) text += '\n';
  }
  return {std::move(text), std::move(manifest)};
}

}  // namespace ptxvk::glsl
