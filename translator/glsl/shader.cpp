#include "translator/glsl/shader.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/glsl/storage.h"
#include "translator/ptx/analysis/scalings.h"

namespace ptxvk::glsl {
namespace {

bool ordersGlobalMemory(const ir::Instruction& instruction) {
  using enum ir::Modifier;
  return !instruction.has(Cta) && (instruction.is(ir::Opcode::Fence) ||
                                   instruction.modifiers.hasAny({Acquire, Release, AcqRel}));
}

/// Whether its result depends on how the device treats f32 subnormals.
bool meetsSubnormals(const ir::Instruction& instruction) {
  using enum ir::Modifier;
  const auto [first, second] = std::pair(instruction.types[0], instruction.types[1]);
  if (!instruction.form->allowed().has(Ftz) || instruction.is(ir::Opcode::Abs) ||
      instruction.is(ir::Opcode::Neg))
    return false;
  if (instruction.is(ir::Opcode::Cvt) &&
      (!ir::isFloat(second) || ir::isHalf(first) || instruction.modifiers.hasAny({Rzi, Rni})))
    return false;
  return first == ir::Type::F32 || second == ir::Type::F32;
}

bool flushesThroughout(const ir::Module& module) {
  size_t flushing = 0;
  size_t keeping = 0;
  for (const ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (meetsSubnormals(instruction)) ++(instruction.has(ir::Modifier::Ftz) ? flushing : keeping);
    });
  }
  return flushing != 0 && keeping == 0;
}

std::string camelCase(std::string_view lowerCaseWords) {
  std::string name;
  forEachIdentifier(lowerCaseWords, [&](std::string_view word) {
    if (word.ends_with("_t")) word.remove_suffix(2);
    (name += static_cast<char>(word[0] - 'a' + 'A')) += word.substr(1);
  });
  return name;
}

}  // namespace

Shader::Shader(const ir::Module& kernelModule, const passes::MemorySizes& memory,
               const Target& device, const TranslationOptions& choices, Diagnostics& errors)
    : module(kernelModule),
      sizes(memory),
      target(device),
      options(choices),
      math(choices.math),
      diagnostics(errors) {
  for (const ir::Function& function : module.functions) {
    storage.push_back(chooseStorage(function, target));
    functionNames.push_back(names_.claim(globalIdentifier(GlobalKind::Function, function.name)));
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      usesWarps |= instruction.has(ir::Effect::WarpCollective);
      needsCoherence |= ordersGlobalMemory(instruction);
    });
  }
  accessesAcrossBarriers = analysis::findAccessesAcrossBarriers(module);
  polls = analysis::findPolls(module);
  if (target.has(Feature::FlushSubnormals32) &&
      (math != MathMode::Exact || target.f32.flushesAsCuda) && flushesThroughout(module))
    subnormals = Subnormals::Flushed;
  if (math == MathMode::Standard) scalings = analysis::findScalings(module);
  if (options.fixesBindings) fixedBindings.emplace(module);
  if (usesWarps) threadsPerInvocation = std::max(1U, target.warpSize / target.subgroupSize);
}

std::string Shader::offsetOf(ir::VariableId id) {
  const auto [entry, isNew] = offsets_.try_emplace(id);
  if (isNew) {
    const ir::Variable& variable = module.variables[id];
    entry->second = names_.claim(globalIdentifier(GlobalKind::Variable, variable.name));
    declarations_ += fmt::format("const uint {} = {}u;  // .{}\n", entry->second, variable.offset,
                                 ir::nameOf(variable.space));
  }
  return entry->second;
}

std::string Shader::referenceTo(std::string_view element, uint32_t size,
                                std::string_view qualifiers) {
  std::string name = "Ptx" + camelCase(qualifiers) + camelCase(element);
  if (references_.insert(name).second) {
    declarations_ += fmt::format(
        "layout(buffer_reference, buffer_reference_align = {}) {}buffer {} {{ {} value; }};\n",
        std::min(size, 16U), qualifiers, name, element);
  }
  return name;
}

std::string Shader::sharedView(std::string_view element, uint32_t size) {
  std::string name = "ptxShared" + camelCase(element);
  sharedViews_.emplace(name, SharedView{std::string(element), size});
  return name;
}

Value Shader::parameterAt(uint64_t offset, Scalar type, std::string_view ptxName) {
  const auto [entry, isNew] = parameters_.try_emplace(offset);
  if (isNew)
    entry->second = {names_.claim(parameterIdentifier(module.functions[0].name, ptxName)), type};
  return entry->second;
}

}  // namespace ptxvk::glsl
