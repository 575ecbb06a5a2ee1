#pragma once

#include <map>
#include <memory>

#include "runtime/compile/program.h"
#include "runtime/core/context.h"
#include "runtime/core/launch_shape.h"
#include "vulkan/pipeline.h"

namespace ptxvk::runtime {

class Module;

/// A kernel on a device. A launch past the device's limits on grids or shared memory gets a
/// translation of its own, on first use, and so does one after the context's options have changed.
class Kernel {
 public:
  /// Throws `KernelError`, with the diagnostics, if the kernel is refused.
  Kernel(Context& context, Module& module, std::string_view name);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  [[nodiscard]] const Manifest& manifest() const { return first_->manifest; }
  [[nodiscard]] const std::string& glsl() const { return first_->glsl; }

  /// Queues a launch. `parameters` are laid out as the manifest says. Throws `KernelError` for a
  /// shape past the limits of CUDA, the kernel or the device.
  void launch(const LaunchShape& shape, std::span<const uint8_t> parameters);

 private:
  using Triple = std::array<uint32_t, 3>;
  enum class Fit : uint8_t { Whole, SplitGrid, SpilledShared };
  struct Variant {
    Manifest manifest;
    std::string glsl;
    std::shared_ptr<vulkan::ComputeProgram> program;
    /// Of its SPIR-V.
    std::string digest;
  };

  Variant& variant(Fit fit, bool suitsAnyBlockWidth = false);
  [[nodiscard]] Fit fitOf(const LaunchShape& shape) const;
  void prepare(const Variant& variant, const vulkan::ComputeProgram::Constants& constants);
  void setHostValues(const Manifest& manifest, const Triple& start, const LaunchShape& shape);

  Context& context_;
  Module& module_;
  std::string name_;
  /// By fit, whether they suit any width of block, reach pinned memory and have full textures, and
  /// the size of the stack.
  std::map<std::tuple<Fit, bool, bool, bool, uint32_t>, Variant> variants_;
  const Variant* first_;
  Bytes pushConstants_;
};

/// The specialization constants for a launch. One that the shader lacks stays 0, so that it causes
/// no second pipeline.
vulkan::ComputeProgram::Constants constantsFor(const Manifest& manifest, const LaunchShape& shape);

}  // namespace ptxvk::runtime
