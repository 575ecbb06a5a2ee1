#include "runtime/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/error.h"
#include "translator/parser/parser.h"
#include "vulkan/error.h"

namespace ptxvk::runtime {

Program::Program(SourceFile source)
    : source_(std::move(source)), module_(parser::parse(source_.text)) {
  if (module_.functions.empty() && !module_.errors.empty()) {
    throw InputError(
        fmt::format("cannot use {}\n{}", source_.name, describe(source_, module_.errors)));
  }
}

std::vector<ir::FunctionId> Program::kernels() const {
  std::vector<ir::FunctionId> ids;
  for (ir::FunctionId id = 0; id < module_.functions.size(); ++id) {
    const ir::Function& function = module_.functions[id];
    if (function.isKernel && (!function.blocks.empty() || !function.errors.empty()))
      ids.push_back(id);
  }
  return ids;
}

ir::FunctionId Program::kernelNamed(std::string_view name) const {
  constexpr size_t kMostListed = 10;
  std::vector<std::string_view> names;
  for (const ir::FunctionId id : kernels()) {
    if (module_.functions[id].name == name) return id;
    if (names.size() <= kMostListed)
      names.push_back(names.size() < kMostListed ? std::string_view(module_.functions[id].name)
                                                 : "...");
  }
  if (names.empty()) names.emplace_back("none");
  throw KernelError(fmt::format("{} has no kernel '{}'; it has {}\n{}", source_.name, name,
                                fmt::join(names, ", "), describe(source_, module_.errors)));
}

std::optional<CompiledKernel> Program::compile(ir::FunctionId kernel, const Target& target,
                                               const TranslationOptions& options,
                                               Diagnostics& diagnostics) const {
  std::optional<TranslatedKernel> translated =
      translateKernel(module_, kernel, target, options, diagnostics);
  if (!translated) return std::nullopt;
  try {
    vulkan::Spirv spirv = vulkan::compileGlsl(translated->glsl, options.math == MathMode::Fast
                                                                    ? vulkan::Rounding::Loose
                                                                    : vulkan::Rounding::Kept);
    return CompiledKernel{std::move(translated->glsl), std::move(spirv),
                          std::move(translated->manifest)};
  } catch (const vulkan::Error& error) {
    diagnostics.push_back({module_.functions[kernel].location, error.what()});
    return std::nullopt;
  }
}

}  // namespace ptxvk::runtime
