// The two pipelines: to GLSL, and to 64-bit PTX.

#include "translator/translate.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/abi/windows.h"
#include "translator/glsl/print.h"
#include "translator/limits.h"
#include "translator/ptx/ir/module.h"
#include "translator/ptx/ir/printer.h"
#include "translator/ptx/parser/parser.h"
#include "translator/ptx/passes/drop_refused.h"
#include "translator/ptx/passes/expand_composites.h"
#include "translator/ptx/passes/expand_matrices.h"
#include "translator/ptx/passes/extract_kernel.h"
#include "translator/ptx/passes/gather_barriers.h"
#include "translator/ptx/passes/inline_calls.h"
#include "translator/ptx/passes/lay_out_memory.h"
#include "translator/ptx/passes/lower_branch_tables.h"
#include "translator/ptx/passes/lower_indirect_calls.h"
#include "translator/ptx/passes/lower_stack_allocations.h"
#include "translator/ptx/passes/modernize.h"
#include "translator/ptx/passes/promote_parameters.h"
#include "translator/ptx/passes/remove_dead_code.h"
#include "translator/ptx/passes/remove_recursion.h"
#include "translator/ptx/passes/resolve_address_spaces.h"
#include "translator/ptx/passes/schedule_lanes.h"
#include "translator/ptx/passes/share_calls.h"
#include "translator/ptx/passes/spill_parameters.h"
#include "translator/ptx/passes/split_webs.h"
#include "translator/ptx/passes/synchronize_warps.h"
#include "translator/ptx/passes/widen_addresses.h"
#include "translator/shader/build/build.h"
#include "translator/shader/optimize/pointer_arguments.h"
#include "translator/shader/pipeline.h"

namespace ptxvk {
namespace {

void normalize(ir::Module& module, uint64_t mostCopiedBytes, bool keepsMatrixProducts) {
  passes::modernize(module);
  for (ir::Function& function : module.functions) {
    passes::expandMatrices(module, function, keepsMatrixProducts);
    passes::expandComposites(module, function);
    passes::splitWebs(function);
    passes::spillAddressedParameters(module, function, mostCopiedBytes);
  }
}

/// What the passes find out about a kernel.
struct Findings {
  passes::MemorySizes sizes;
  bool needsWholeWarpsInRows = false;
};

Findings runPtxPasses(ir::Module& module, const Target& target, const TranslationOptions& options) {
  passes::MemorySizes sizes;
  passes::lowerStackAllocations(module, options.stackBytes);
  // Larger parameters lie in a buffer, which can be indexed.
  normalize(module, target.pushConstantBytes,
            options.math != MathMode::Exact && target.hasCooperativeMatrices());
  passes::promoteParameters(module);
  passes::addDispatchers(module);
  passes::resolveAddressSpaces(module, passes::Ambiguous::Annotated);
  passes::removeRecursion(module, options.stackBytes);
  sizes.local = passes::layOutLocal(module);
  passes::inlineSynchronizingCalls(module);
  passes::synchronizeWarps(module);
  if (target.subgroupSize < target.warpSize) passes::synchronizeBroadcasts(module);
  const passes::Schedule schedule = passes::scheduleLanes(module, target, options);
  passes::gatherDivergentBarriers(module, schedule.yields);
  passes::shareLargeCalls(module);
  for (ir::Function& function : module.functions) {
    passes::lowerBranchTables(module, function);
    passes::removeDeadCode(function);
  }
  sizes.staticShared = passes::layOutShared(module);
  sizes.parameters = passes::layOutParameters(module);
  return {sizes, schedule.needsWholeWarpsInRows};
}

std::optional<TranslatedKernel> makeShader(const ir::Module& ptx, const passes::MemorySizes& sizes,
                                           const Target& target, TranslationOptions options,
                                           Diagnostics& diagnostics, const PassObserver& observe) {
  shader::Module module = shader::build(ptx, sizes, target, options, diagnostics);
  if (!diagnostics.empty()) return std::nullopt;
  auto pointerParameters = shader::findPointerArguments(module);
  shader::lowerAndOptimize(module, target, options, diagnostics, observe);
  TranslatedKernel kernel = glsl::print(module, ptx, target, options.math, diagnostics);
  kernel.pointerParameters = std::move(pointerParameters);
  if (kernel.manifest.sharedBytes <= target.sharedBytes || options.spillsShared) return kernel;
  // The shader's own counters tipped it over.
  options.spillsShared = true;
  return makeShader(ptx, sizes, target, options, diagnostics, observe);
}

std::string describeSetUp(const ir::Module& module, const std::vector<ir::VariableId>& moved,
                          uint32_t variablesAt) {
  std::string text =
      "// Widened by ptxvk. Each kernel takes the pool's address as its first parameter, and "
      "every\n"
      "// 32-bit pointer to global memory is an offset into that pool.\n";
  if (!moved.empty()) {
    text +=
        "//\n// Kernels use these variables in the pool. Copy each there before the first "
        "launch:\n";
  }
  for (const ir::VariableId id : moved) {
    const ir::Variable& variable = module.variables[id];
    const uint64_t offset = variablesAt + variable.offset;
    if (offset % variable.alignment != 0 || offset + variable.size() > abi::kLargestPool) {
      throw DiagnosticError(variable.location,
                            fmt::format("at offset {} of the pool, '{}' would be misaligned or out "
                                        "of reach",
                                        offset, variable.name));
    }
    text += fmt::format("//   {} offset {} size {}\n", variable.name, offset, variable.size());
  }
  return text + '\n';
}

}  // namespace

std::optional<TranslatedKernel> translateKernel(const ir::Module& module, uint32_t kernel,
                                                const Target& target,
                                                const TranslationOptions& options,
                                                Diagnostics& diagnostics,
                                                const PassObserver& observe) {
  Diagnostics found;
  std::optional<TranslatedKernel> result;
  try {
    ir::Module own = passes::extractKernel(module, kernel, found);
    if (found.empty()) {
      const Findings findings = runPtxPasses(own, target, options);
      result = makeShader(own, findings.sizes, target, options, found, observe);
      if (result && findings.needsWholeWarpsInRows)
        result->manifest.blockWidthMultiple = target.warpSize;
    }
  } catch (const DiagnosticError& error) {
    found.push_back(error.diagnostic());
  }
  diagnostics.insert(diagnostics.end(), found.begin(), found.end());
  return found.empty() ? std::move(result) : std::nullopt;
}

std::optional<std::string> widen(ir::Module module, uint32_t variablesAt,
                                 Diagnostics& diagnostics) {
  const Diagnostics errors = parser::allErrors(module);
  diagnostics.insert(diagnostics.end(), errors.begin(), errors.end());
  try {
    if (module.addressSize != 32) throw DiagnosticError({}, "this module is 64-bit already");
    if (!module.errors.empty()) return std::nullopt;
    for (ir::Function& function : module.functions) {
      if (!function.errors.empty()) continue;
      passes::numberFunctionAddresses(function);
      passes::expandIndirectCalls(module, function);
    }
    passes::dropRefusedFunctions(module, diagnostics);
    if (!diagnostics.empty() && std::ranges::none_of(module.functions, &ir::Function::isKernel))
      return std::nullopt;
    normalize(module, limits::kParameterBytes, false);
    passes::resolveAddressSpaces(module, passes::Ambiguous::Expanded);
    const std::vector<ir::VariableId> moved = passes::widenAddresses(module, variablesAt);
    return describeSetUp(module, moved, variablesAt) + ir::print(module);
  } catch (const DiagnosticError& error) {
    diagnostics.push_back(error.diagnostic());
    return std::nullopt;
  }
}

}  // namespace ptxvk
