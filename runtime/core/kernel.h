#pragma once

#include "runtime/core/pipelines.h"

namespace ptxvk::runtime {

class Module;

/// A kernel that is ready to launch on a device. Some launches need a different translation, which
/// is made on first use: those that exceed the device's limits on grids or shared memory, and those
/// that may reach memory outside the main pool.
class Kernel {
 public:
  /// Throws `KernelError`, with the diagnostics, if the kernel is refused.
  Kernel(Context& context, Module& module, std::string_view name);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  [[nodiscard]] const Manifest& manifest() const { return first_->code.manifest; }
  [[nodiscard]] const std::string& glsl() const { return first_->code.glsl; }

  /// Queues a launch, and returns the manifest of the translation that it uses. `parameters` must
  /// be laid out as the manifest says. Throws `KernelError` if the shape exceeds the limits of
  /// CUDA, the kernel or the device.
  const Manifest& launch(const LaunchShape& shape, std::span<const uint8_t> parameters);

  /// If this launch would first have to compile something, returns a function that does the
  /// compiling, which any thread may call. Otherwise returns an empty function.
  std::function<void()> compilingFor(const LaunchShape& shape, std::span<const uint8_t> parameters);
  /// Compiles everything that a launch needs, without launching.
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
  /// The recipe and the pipeline of the latest launch. The pipeline is null until it has been
  /// looked up.
  Recipe recipe_;
  std::shared_ptr<Pipeline> pipeline_;
  /// The sizes of dynamic shared memory that have pipelines of their own. Others are rounded up.
  std::vector<uint32_t> exactSizes_;
  Bytes pushConstants_;
};

}  // namespace ptxvk::runtime
