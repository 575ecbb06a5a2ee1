#pragma once

#include <array>
#include <map>
#include <span>

#include "vulkan/compiler.h"
#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// A compute shader, with a pipeline for each set of specialization constants it has been run with.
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

  [[nodiscard]] bool isPrepared(const Constants& constants) const {
    return pipelines_.contains(constants);
  }
  /// Builds a pipeline ahead of `dispatch`. Returns the driver's compiled code, which makes this
  /// quicker when a later process passes it as `driverData`.
  std::string prepare(const Constants& constants, std::string_view driverData);

  /// Builds a pipeline only for what the driver says of it: instructions, registers, spills and so
  /// on.
  [[nodiscard]] std::vector<std::pair<std::string, uint64_t>> statistics(
      const Constants& constants) const;

  void dispatch(Queue& queue, const Constants& constants, std::span<const uint8_t> pushConstants,
                VkDescriptorSet descriptors, const std::array<uint32_t, 3>& groups);

 private:
  [[nodiscard]] OwnedPipeline createPipeline(const Constants& constants, VkPipelineCache cache,
                                             VkPipelineCreateFlags flags = 0) const;

  const Device& device_;
  uint32_t subgroupSize_;
  OwnedShaderModule module_;
  OwnedPipelineLayout layout_;
  std::map<Constants, OwnedPipeline> pipelines_;
};

}  // namespace ptxvk::vulkan
