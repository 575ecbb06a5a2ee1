#include "vulkan/descriptor_arrays.h"

#include <fmt/format.h>

namespace ptxvk::vulkan {

DescriptorArrays::DescriptorArrays(const Device& device, std::vector<VkDescriptorType> bindings,
                                   uint32_t length)
    : device_(device), types_(std::move(bindings)) {
  for (const std::string_view needed :
       {"descriptorBindingPartiallyBound", "descriptorBindingSampledImageUpdateAfterBind",
        "descriptorBindingStorageImageUpdateAfterBind",
        "descriptorBindingUpdateUnusedWhilePending"}) {
    if (!device.info().has(needed))
      throw Error(fmt::format("textures and surfaces need {}, which the device lacks", needed));
  }
  const auto count = static_cast<uint32_t>(types_.size());
  std::vector<VkDescriptorSetLayoutBinding> arrays;
  std::vector<VkDescriptorPoolSize> sizes;
  for (uint32_t binding = 0; binding < count; ++binding) {
    arrays.push_back({binding, types_[binding], length, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
    sizes.push_back({types_[binding], length});
  }
  const std::vector<VkDescriptorBindingFlags> flags(
      count, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                 VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                 VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT);
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flagInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
      .bindingCount = count,
      .pBindingFlags = flags.data()};
  const VkDescriptorSetLayoutCreateInfo layoutInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .pNext = &flagInfo,
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
      .bindingCount = count,
      .pBindings = arrays.data()};
  layout_ = {device, layoutInfo, "create a descriptor set layout"};
  const VkDescriptorPoolCreateInfo poolInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
      .maxSets = 1,
      .poolSizeCount = count,
      .pPoolSizes = sizes.data()};
  pool_ = {device, poolInfo, "create a descriptor pool"};
  VkDescriptorSetLayout setLayout = layout_.get();
  const VkDescriptorSetAllocateInfo setInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorPool = pool_.get(),
                                            .descriptorSetCount = 1,
                                            .pSetLayouts = &setLayout};
  check(device.table().vkAllocateDescriptorSets(device.get(), &setInfo, &set_),
        "allocate descriptors");
}

void DescriptorArrays::write(uint32_t binding, uint32_t index, VkImageView view,
                             VkSampler sampler) {
  const VkDescriptorImageInfo image{sampler, view, VK_IMAGE_LAYOUT_GENERAL};
  const VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .dstSet = set_,
                                    .dstBinding = binding,
                                    .dstArrayElement = index,
                                    .descriptorCount = 1,
                                    .descriptorType = types_[binding],
                                    .pImageInfo = &image};
  device_.table().vkUpdateDescriptorSets(device_.get(), 1, &update, 0, nullptr);
}

}  // namespace ptxvk::vulkan
