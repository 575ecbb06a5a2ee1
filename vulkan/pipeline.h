#pragma once

#include <array>
#include <span>

#include "vulkan/compiler.h"
#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// A compute shader and its layout, which threads may share.
class ComputeProgram {
 public:
  struct Layout {
    uint32_t pushConstantBytes = 0;
    /// Set 0, if any.
    VkDescriptorSetLayout descriptors = VK_NULL_HANDLE;
    /// 0 if any will do. Otherwise subgroups are full and of this size.
    uint32_t subgroupSize = 0;
  };
  /// The value of each constant, by id.
  using Constants = std::array<uint32_t, 5>;

  ComputeProgram(const Device& device, const Spirv& spirv, const Layout& layout);

  [[nodiscard]] OwnedPipeline build(const Constants& constants = {}) const {
    return createPipeline(constants, VK_NULL_HANDLE);
  }
  /// The same, and quicker if `driverData` is what an earlier process was left with there.
  [[nodiscard]] OwnedPipeline build(const Constants& constants, std::string& driverData) const;

  /// Builds a pipeline only for what the driver says of it: instructions, registers, spills and so
  /// on.
  [[nodiscard]] std::vector<std::pair<std::string, uint64_t>> statistics(
      const Constants& constants) const;

  void dispatch(Queue& queue, const OwnedPipeline& pipeline, std::span<const uint8_t> pushConstants,
                VkDescriptorSet descriptors, const std::array<uint32_t, 3>& groups) const {
    record(queue.nextCommand(Work::Compute), pipeline, pushConstants, descriptors, groups);
  }
  void record(VkCommandBuffer commands, const OwnedPipeline& pipeline,
              std::span<const uint8_t> pushConstants, VkDescriptorSet descriptors,
              const std::array<uint32_t, 3>& groups) const;

 private:
  [[nodiscard]] OwnedPipeline createPipeline(const Constants& constants, VkPipelineCache cache,
                                             VkPipelineCreateFlags flags = 0) const;

  const Device& device_;
  uint32_t subgroupSize_;
  OwnedShaderModule module_;
  OwnedPipelineLayout layout_;
};

}  // namespace ptxvk::vulkan
