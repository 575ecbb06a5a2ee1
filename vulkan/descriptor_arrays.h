#pragma once

#include <span>
#include <vector>

#include "vulkan/owned.h"

namespace ptxvk::vulkan {

/// One descriptor set whose bindings are sparse arrays of images. An element that no pending work
/// uses may be written at any time.
class DescriptorArrays {
 public:
  DescriptorArrays(const Device& device, std::vector<VkDescriptorType> bindings, uint32_t length);

  [[nodiscard]] VkDescriptorSetLayout layout() const { return layout_.get(); }
  [[nodiscard]] VkDescriptorSet set() const { return set_; }
  void write(uint32_t binding, uint32_t index, VkImageView view,
             VkSampler sampler = VK_NULL_HANDLE);

 private:
  const Device& device_;
  std::vector<VkDescriptorType> types_;
  OwnedDescriptorSetLayout layout_;
  OwnedDescriptorPool pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

}  // namespace ptxvk::vulkan
