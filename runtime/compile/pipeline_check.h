#pragma once

#include <optional>

#include "runtime/compile/program.h"
#include "vulkan/descriptor_arrays.h"

namespace ptxvk::runtime {

/// Has a driver build pipelines without running anything, so it need not have its GPU.
class PipelineCheck {
 public:
  /// The device gives up what the profile lacks, and is taken to compute as that does.
  PipelineCheck(std::string_view device, const Target& profile);

  [[nodiscard]] const Target& target() const { return target_; }
  /// What the profile has and the device lacks.
  [[nodiscard]] const std::vector<std::string>& shortfalls() const { return shortfalls_; }

  /// What the driver says of the pipeline for blocks of 256 threads, or of as many as the kernel
  /// allows. Throws `vulkan::Error` if it refuses.
  std::vector<std::pair<std::string, uint64_t>> build(const CompiledKernel& kernel);

 private:
  vulkan::Device device_;
  Target target_;
  std::vector<std::string> shortfalls_;
  std::optional<vulkan::DescriptorArrays> descriptors_;
};

}  // namespace ptxvk::runtime
