#pragma once

#include <memory>

#include "runtime/context.h"
#include "runtime/launch_shape.h"
#include "runtime/program.h"
#include "vulkan/pipeline.h"

namespace ptxvk::runtime {

/// A translated kernel on a device.
class Kernel {
 public:
  /// `variables` is its module's block, as a pointer of that module.
  Kernel(Context& context, CompiledKernel compiled, uint64_t variables);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() { context_.queue().keepAlive(std::move(program_)); }

  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] const std::string& glsl() const { return glsl_; }

  /// Queues a launch. `parameters` are laid out as the manifest says. Throws `KernelError` for a
  /// shape past the limits of CUDA, the kernel or the device.
  void launch(const LaunchShape& shape, std::span<const uint8_t> parameters);

 private:
  void checkShape(const LaunchShape& shape) const;
  uint64_t valueOf(HostValue value, const std::optional<Allocation>& parameters);

  Context& context_;
  Manifest manifest_;
  std::string glsl_;
  uint64_t variables_;
  std::shared_ptr<vulkan::ComputeProgram> program_;
  Bytes pushConstants_;
};

}  // namespace ptxvk::runtime
