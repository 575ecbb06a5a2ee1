#pragma once

#include "runtime/core/pipelines.h"

namespace ptxvk::runtime {

class Module;

/// A kernel on a device. A launch past the device's limits on grids or shared memory gets a
/// translation of its own, on first use, and so does one that may reach another pool.
class Kernel {
 public:
  /// Throws `KernelError`, with the diagnostics, if the kernel is refused.
  Kernel(Context& context, Module& module, std::string_view name);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  [[nodiscard]] const Manifest& manifest() const { return first_->code.manifest; }
  [[nodiscard]] const std::string& glsl() const { return first_->code.glsl; }

  /// Queues a launch, and returns the manifest of the translation that it runs. `parameters` are
  /// laid out as that says. Throws `KernelError` for a shape past the limits of CUDA, the kernel or
  /// the device.
  const Manifest& launch(const LaunchShape& shape, std::span<const uint8_t> parameters);

  /// The compiling that such a launch would start with, which any thread may do instead. Empty if
  /// there is none.
  std::function<void()> compilingFor(const LaunchShape& shape, std::span<const uint8_t> parameters);
  /// Does all but the launch itself.
  void prepare(const LaunchShape& shape, std::span<const uint8_t> parameters);
  void prepare(const Recipe& recipe);

 private:
  using Triple = std::array<uint32_t, 3>;

  void choose(const LaunchShape& shape, std::span<const uint8_t> parameters);
  uint32_t sharedBytesFor(const LaunchShape& shape);
  [[nodiscard]] bool staysInPool(std::span<const uint8_t> parameters) const;
  [[nodiscard]] Triple largestDispatch(const LaunchShape& shape, uint64_t slabBytes) const;
  void setHostValues(const Triple& start, const LaunchShape& shape);
  void dispatch(const Triple& groups);

  Context& context_;
  Module& module_;
  std::shared_ptr<const Shader> first_;
  /// Of the latest launch. The pipeline is null until it has been looked up.
  Recipe recipe_;
  std::shared_ptr<Pipeline> pipeline_;
  /// The dynamic shared sizes that have pipelines of their own.
  std::vector<uint32_t> exactSizes_;
  Bytes pushConstants_;
};

}  // namespace ptxvk::runtime
