#include "vulkan/pipeline.h"

namespace ptxvk::vulkan {

ComputeProgram::ComputeProgram(const Device& device, const Spirv& spirv, const Layout& layout)
    : device_(device), subgroupSize_(layout.subgroupSize) {
  const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = spirv.size() * sizeof(uint32_t),
                                        .pCode = spirv.data()};
  module_ = {device, module, "load a shader"};
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, layout.pushConstantBytes};
  const VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = layout.descriptors == VK_NULL_HANDLE ? 0U : 1U,
      .pSetLayouts = &layout.descriptors,
      .pushConstantRangeCount = range.size == 0 ? 0U : 1U,
      .pPushConstantRanges = &range};
  layout_ = {device, info, "create a pipeline layout"};
}

OwnedPipeline ComputeProgram::createPipeline(const Constants& constants) const {
  std::array<VkSpecializationMapEntry, std::tuple_size_v<Constants>> entries{};
  for (uint32_t id = 0; id < entries.size(); ++id) entries[id] = {id, id * 4, 4};
  const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                            sizeof(constants), constants.data()};
  VkPipelineShaderStageCreateInfo stage{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .module = module_.get(),
      .pName = "main",
      .pSpecializationInfo = &specialization};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT required{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
      .requiredSubgroupSize = subgroupSize_};
  if (subgroupSize_ != 0 && device_.info().has("subgroupSizeControl")) stage.pNext = &required;
  if (subgroupSize_ != 0 && device_.info().has("computeFullSubgroups")) {
    stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
  }
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stage,
                                         .layout = layout_.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(device_.table().vkCreateComputePipelines(device_.get(), VK_NULL_HANDLE, 1, &info, nullptr,
                                                 &pipeline),
        "compile a pipeline");
  return {device_, pipeline};
}

void ComputeProgram::dispatch(Queue& queue, const Constants& constants,
                              std::span<const uint8_t> pushConstants, VkDescriptorSet descriptors,
                              const std::array<uint32_t, 3>& groups) {
  auto pipeline = pipelines_.find(constants);
  if (pipeline == pipelines_.end())
    pipeline = pipelines_.emplace(constants, createPipeline(constants)).first;

  const VolkDeviceTable& vk = device_.table();
  VkCommandBuffer commands = queue.nextCommand();
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->second.get());
  if (descriptors != VK_NULL_HANDLE) {
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1,
                               &descriptors, 0, nullptr);
  }
  if (!pushConstants.empty()) {
    vk.vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          static_cast<uint32_t>(pushConstants.size()), pushConstants.data());
  }
  vk.vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
}

}  // namespace ptxvk::vulkan
