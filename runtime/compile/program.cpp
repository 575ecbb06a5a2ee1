#include "runtime/compile/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>

#include "runtime/compile/recipes.h"
#include "runtime/core/error.h"
#include "runtime/core/float_environment.h"
#include "translator/abi/manifest_json.h"
#include "translator/demangle.h"
#include "translator/ptx/parser/parser.h"
#include "translator/target/target_json.h"
#include "translator/translate.h"
#include "vulkan/error.h"
#include "vulkan/validation.h"

namespace ptxvk::runtime {

namespace {

/// The manifest, the pointer parameters, the GLSL and the SPIR-V, with a NUL after each text.
std::string serialize(const CompiledKernel& kernel) {
  const nlohmann::json pointers =
      kernel.pointerParameters ? nlohmann::json(*kernel.pointerParameters) : nullptr;
  std::string entry = toJson(kernel.manifest) + '\0' + pointers.dump() + '\0' + kernel.glsl + '\0';
  return entry.append(reinterpret_cast<const char*>(kernel.spirv.data()),
                      sizeof(uint32_t) * kernel.spirv.size());
}

CompiledKernel deserialize(std::string_view entry) {
  const size_t pointersAt = entry.find('\0') + 1;
  const size_t glslAt = entry.find('\0', pointersAt) + 1;
  const size_t spirvAt = entry.find('\0', glslAt) + 1;
  CompiledKernel kernel{&entry[glslAt], vulkan::Spirv((entry.size() - spirvAt) / sizeof(uint32_t)),
                        manifestFromJson(entry.substr(0, pointersAt - 1))};
  if (const auto pointers = nlohmann::json::parse(&entry[pointersAt]); pointers.is_array())
    kernel.pointerParameters = pointers.get<std::vector<uint32_t>>();
  std::memcpy(kernel.spirv.data(), &entry[spirvAt], entry.size() - spirvAt);
  return kernel;
}

}  // namespace

struct Program::State {
  SourceFile source;
  std::string digest;
  std::vector<std::string_view> kernelNames;
  std::once_flag isParsed;
  ir::Module module;
};

Program::Program(SourceFile source) : state_(std::make_shared<State>()) {
  if (const Diagnostics errors = parser::checkHeader(source.text); !errors.empty()) {
    throw InputError(fmt::format("cannot use {}\n{}", source.name, describe(source, errors)));
  }
  state_->source = std::move(source);
  state_->digest = digestOf({state_->source.text});
  state_->kernelNames = parser::scanKernelNames(state_->source.text);
}

const std::string& Program::digest() const { return state_->digest; }

const SourceFile& Program::source() const { return state_->source; }

const ir::Module& Program::module() const {
  std::call_once(state_->isParsed, [&] { state_->module = parser::parse(state_->source.text); });
  return state_->module;
}

const std::vector<std::string_view>& Program::declaredKernels() const {
  return state_->kernelNames;
}

bool Program::hasKernel(std::string_view name) const {
  return std::ranges::count(state_->kernelNames, name) != 0;
}

std::vector<ir::FunctionId> Program::kernels() const {
  std::vector<ir::FunctionId> ids;
  for (ir::FunctionId id = 0; id < module().functions.size(); ++id) {
    const ir::Function& function = module().functions[id];
    if (function.isKernel && (!function.blocks.empty() || !function.errors.empty()))
      ids.push_back(id);
  }
  return ids;
}

ir::FunctionId Program::kernelNamed(std::string_view name) const {
  std::vector<std::string> symbols;
  for (const ir::FunctionId id : kernels()) {
    if (module().functions[id].name == name) return id;
    symbols.push_back(module().functions[id].name);
  }
  // Whoever gives a C++ name where a symbol is needed is best helped by that symbol.
  const std::vector<std::string> meant = symbolsCalled(name, symbols);
  throw KernelError(fmt::format(
      "{} has no kernel '{}'; it has {}{}\n{}", source().name, name, listCandidates(symbols),
      meant.empty() ? "" : fmt::format("; give the symbol, such as {}", meant[0]),
      describe(source(), module().errors)));
}

std::string Program::cacheKeyOf(std::string_view kernel, const Target& target,
                                const TranslationOptions& options) const {
  // An entry that was never validated must not pass for one that was.
  return digestOf({state_->digest, kernel, toJson(target).dump(), std::to_string(target.warpSize),
                   spell(options), vulkan::isValidationRequested() ? "validated" : ""});
}

std::optional<CompiledKernel> Program::compile(std::string_view kernel, const Target& target,
                                               const TranslationOptions& options,
                                               const Cache& cache, Diagnostics& diagnostics) const {
  const std::string key = cacheKeyOf(kernel, target, options);
  if (const std::optional<std::string> entry = cache.load(key)) return deserialize(*entry);

  const DefaultFloatEnvironment environment;
  const ir::FunctionId id = kernelNamed(kernel);
  std::optional<TranslatedKernel> translated =
      translateKernel(module(), id, target, options, diagnostics);
  if (!translated) return std::nullopt;
  CompiledKernel compiled{std::move(translated->glsl),
                          {},
                          std::move(translated->manifest),
                          std::move(translated->pointerParameters)};
  try {
    compiled.spirv = vulkan::compileGlsl(
        compiled.glsl, {.keepsRounding = options.math != MathMode::Fast,
                        .hidesWideBits = target.runsOnHost && target.subgroupSize > 8});
  } catch (const vulkan::Error& error) {
    diagnostics.push_back({module().functions[id].location, error.what()});
    return std::nullopt;
  }
  if (!cache.folder().empty()) cache.store(key, serialize(compiled));
  return compiled;
}

CompiledKernel Program::compileOrThrow(std::string_view kernel, const Target& target,
                                       const TranslationOptions& options,
                                       const Cache& cache) const {
  Diagnostics diagnostics;
  if (std::optional<CompiledKernel> compiled = compile(kernel, target, options, cache, diagnostics))
    return std::move(*compiled);
  std::ranges::copy(module().errors, std::back_inserter(diagnostics));
  throw KernelError(fmt::format("cannot translate '{}'\n{}", readableName(kernel),
                                describe(source(), diagnostics)));
}

}  // namespace ptxvk::runtime
