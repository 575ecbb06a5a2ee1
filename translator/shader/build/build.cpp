#include "translator/shader/build/build.h"

#include <algorithm>

#include "translator/ptx/analysis/scalings.h"
#include "translator/shader/build/control_flow.h"
#include "translator/shader/build/register_types.h"

namespace ptxvk::shader {
namespace {

bool ordersGlobalMemory(const ir::Instruction& instruction) {
  using enum ir::Modifier;
  return !instruction.has(Cta) && (instruction.is(ir::Opcode::Fence) ||
                                   instruction.modifiers.hasAny({Acquire, Release, AcqRel}));
}

void declareFunctions(KernelBuild& kernel) {
  for (const ir::Function& source : kernel.ptx.functions) {
    kernel.functionIndices.push_back(static_cast<uint32_t>(kernel.module.functions.size()));
    if (source.blocks.empty()) continue;
    Function& function = kernel.module.functions.emplace_back();
    function.name = source.name;
    const std::vector<Type> types = chooseRegisterTypes(source);
    for (size_t id = 0; id < types.size(); ++id)
      function.variables.push_back({types[id], source.registers[id].name});
    if (!source.isKernel) {
      for (const ir::Operand& formal : source.parameters)
        function.parameters.push_back(function.variables[formal.id]);
      for (const ir::Operand& formal : source.results) function.results.push_back(types[formal.id]);
    }
    ir::forEachInstruction(source, [&](const ir::Instruction& instruction) {
      kernel.module.usesWarps |= instruction.has(ir::Effect::WarpCollective);
      kernel.needsCoherence |= ordersGlobalMemory(instruction);
    });
  }
}

}  // namespace

Module build(const ir::Module& ptx, const passes::MemorySizes& sizes, const Target& target,
             const TranslationOptions& options, Diagnostics& diagnostics) {
  Module module{
      .addressSize = ptx.addressSize,
      .parameterBytes = sizes.parameters,
      .staticSharedBytes = sizes.staticShared,
      .hasDynamicShared = std::ranges::any_of(ptx.variables, &ir::Variable::isDynamicShared),
      .localBytes = sizes.local};
  for (const ir::Variable& variable : ptx.variables)
    module.symbols.push_back({variable.name, ir::nameOf(variable.space), variable.offset});

  KernelBuild kernel{.ptx = ptx,
                     .module = module,
                     .diagnostics = diagnostics,
                     .warpSize = target.warpSize,
                     .foldsWarps = target.subgroupSize < target.warpSize,
                     .hasFullTextures = options.hasFullTextures,
                     .accessesAcrossBarriers = analysis::findAccessesAcrossBarriers(ptx),
                     .polls = analysis::findPolls(ptx)};
  if (options.math == MathMode::Standard) kernel.scalings = analysis::findScalings(ptx);
  if (options.fixesBindings) kernel.handleOrigins.emplace(ptx);
  declareFunctions(kernel);
  for (ir::FunctionId id = 0; id < ptx.functions.size(); ++id) {
    if (!ptx.functions[id].blocks.empty()) buildFunction(kernel, id);
  }
  return module;
}

}  // namespace ptxvk::shader
