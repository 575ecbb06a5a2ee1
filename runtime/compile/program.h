#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/compile/cache.h"
#include "translator/abi/manifest.h"
#include "translator/ptx/ir/module.h"
#include "vulkan/compiler.h"

namespace ptxvk::runtime {

struct CompiledKernel {
  std::string glsl;
  vulkan::Spirv spirv;
  Manifest manifest;
  /// As in `TranslatedKernel`.
  std::optional<std::vector<uint32_t>> pointerParameters{};
};

/// A module's text, which is parsed when first needed. It needs no device, and threads may share
/// it. Copies share the text and the parse.
class Program {
 public:
  /// Throws `InputError` if the text is not PTX at all. Other errors wait for the kernels that
  /// they affect.
  explicit Program(SourceFile source);

  /// Whether one is a copy of the other.
  bool operator==(const Program&) const = default;
  /// Of its text.
  [[nodiscard]] const std::string& digest() const;
  [[nodiscard]] const SourceFile& source() const;
  [[nodiscard]] const ir::Module& module() const;
  /// These two need no parse.
  [[nodiscard]] const std::vector<std::string_view>& declaredKernels() const;
  [[nodiscard]] bool hasKernel(std::string_view name) const;

  /// The kernels that it defines, or tries to.
  [[nodiscard]] std::vector<ir::FunctionId> kernels() const;
  /// Throws `KernelError` if there is none of that name.
  [[nodiscard]] ir::FunctionId kernelNamed(std::string_view name) const;

  [[nodiscard]] std::string cacheKeyOf(std::string_view kernel, const Target& target,
                                       const TranslationOptions& options) const;
  /// Returns nothing, and says why in `diagnostics`, for a kernel that is refused. One that is in
  /// the cache needs no parse.
  std::optional<CompiledKernel> compile(std::string_view kernel, const Target& target,
                                        const TranslationOptions& options, const Cache& cache,
                                        Diagnostics& diagnostics) const;
  /// The same, but throws `KernelError` with the diagnostics.
  [[nodiscard]] CompiledKernel compileOrThrow(std::string_view kernel, const Target& target,
                                              const TranslationOptions& options,
                                              const Cache& cache) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ptxvk::runtime
