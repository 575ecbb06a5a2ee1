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

OwnedPipeline ComputeProgram::createPipeline(const Constants& constants, VkPipelineCache cache,
                                             VkPipelineCreateFlags flags) const {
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
                                         .flags = flags,
                                         .stage = stage,
                                         .layout = layout_.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(
      device_.table().vkCreateComputePipelines(device_.get(), cache, 1, &info, nullptr, &pipeline),
      "compile a pipeline");
  return {device_, pipeline};
}

OwnedPipeline ComputeProgram::build(const Constants& constants, std::string& driverData) const {
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = driverData.size(),
                                       .pInitialData = driverData.data()};
  const OwnedPipelineCache cache(device_, info, "create a pipeline cache");
  OwnedPipeline pipeline = createPipeline(constants, cache.get());
  size_t size = 0;
  check(device_.table().vkGetPipelineCacheData(device_.get(), cache.get(), &size, nullptr),
        "read a pipeline cache");
  driverData.resize(size);
  check(
      device_.table().vkGetPipelineCacheData(device_.get(), cache.get(), &size, driverData.data()),
      "read a pipeline cache");
  return pipeline;
}

std::vector<std::pair<std::string, uint64_t>> ComputeProgram::statistics(
    const Constants& constants) const {
  const bool isOffered = device_.info().has("pipelineExecutableInfo");
  const OwnedPipeline pipeline = createPipeline(
      constants, VK_NULL_HANDLE,
      isOffered ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR} : 0);
  if (!isOffered) return {};
  const VkPipelineExecutableInfoKHR info{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline.get()};
  const auto query = device_.table().vkGetPipelineExecutableStatisticsKHR;
  uint32_t count = 0;
  check(query(device_.get(), &info, &count, nullptr), "read statistics");
  std::vector<VkPipelineExecutableStatisticKHR> all(
      count, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  check(query(device_.get(), &info, &count, all.data()), "read statistics");
  std::vector<std::pair<std::string, uint64_t>> counts;
  for (const VkPipelineExecutableStatisticKHR& statistic : all) {
    const bool isCount = statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR ||
                         statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR;
    if (isCount) counts.emplace_back(statistic.name, statistic.value.u64);
  }
  return counts;
}

void ComputeProgram::record(VkCommandBuffer commands, const OwnedPipeline& pipeline,
                            std::span<const uint8_t> pushConstants, VkDescriptorSet descriptors,
                            const std::array<uint32_t, 3>& groups) const {
  const VolkDeviceTable& vk = device_.table();
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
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
