#pragma once

#include <map>
#include <memory>

#include "runtime/context.h"
#include "runtime/launch_shape.h"
#include "runtime/program.h"
#include "vulkan/pipeline.h"

namespace ptxvk::runtime {

/// A kernel on a device. A launch past the device's limits on grids or shared memory gets a
/// translation of its own, on first use.
class Kernel {
 public:
  /// `variables` is its module's block, as a pointer of that module. Throws `KernelError`, with the
  /// diagnostics, if the kernel is refused.
  Kernel(Context& context, const Program& program, ir::FunctionId id, uint64_t variables);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  [[nodiscard]] const Manifest& manifest() const { return variants_.at(Fit::Whole).manifest; }
  [[nodiscard]] const std::string& glsl() const { return variants_.at(Fit::Whole).glsl; }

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
  };
  /// Device memory for one launch.
  struct Scratch {
    std::optional<Allocation> parameters;
    std::optional<Allocation> spill;
  };

  Variant& variant(Fit fit);
  [[nodiscard]] Fit fitOf(const LaunchShape& shape) const;
  void setHostValues(const Manifest& manifest, const Scratch& scratch, const Triple& start,
                     const Triple& grid);

  Context& context_;
  const Program& program_;
  ir::FunctionId id_;
  uint64_t variables_;
  std::map<Fit, Variant> variants_;
  Bytes pushConstants_;
};

}  // namespace ptxvk::runtime
