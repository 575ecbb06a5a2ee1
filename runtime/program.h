#pragma once

#include <string_view>

#include "translator/ir/module.h"
#include "translator/translate.h"
#include "vulkan/compiler.h"

namespace ptxvk::runtime {

struct CompiledKernel {
  std::string glsl;
  vulkan::Spirv spirv;
  Manifest manifest;
};

/// A parsed module and its text. It needs no device, and threads may share it.
class Program {
 public:
  /// Throws `InputError` if the text is not PTX at all. Other errors wait for the kernels that
  /// they affect.
  explicit Program(SourceFile source);

  [[nodiscard]] const SourceFile& source() const { return source_; }
  [[nodiscard]] const ir::Module& module() const { return module_; }

  /// The kernels that it defines, or tries to.
  [[nodiscard]] std::vector<ir::FunctionId> kernels() const;
  /// Throws `KernelError` if there is none of that name.
  [[nodiscard]] ir::FunctionId kernelNamed(std::string_view name) const;

  /// Returns nothing, and says why in `diagnostics`, for a kernel that is refused.
  std::optional<CompiledKernel> compile(ir::FunctionId kernel, const Target& target,
                                        const TranslationOptions& options,
                                        Diagnostics& diagnostics) const;

 private:
  SourceFile source_;
  ir::Module module_;
};

}  // namespace ptxvk::runtime
