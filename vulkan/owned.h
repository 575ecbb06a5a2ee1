#pragma once

#include <utility>

#include "vulkan/device.h"
#include "vulkan/error.h"

namespace ptxvk::vulkan {

/// Owns one child of a device. The device must outlive it.
template <typename Handle, auto Create, auto Destroy>
class Owned {
 public:
  Owned() = default;
  Owned(const Device& device, Handle handle) : device_(&device), handle_(handle) {}
  template <typename Info>
  Owned(const Device& device, const Info& info, std::string_view action) : device_(&device) {
    check((device.table().*Create)(device.get(), &info, nullptr, &handle_), action);
  }
  Owned(Owned&& other) noexcept
      : device_(other.device_), handle_(std::exchange(other.handle_, Handle{})) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != Handle{}) (device_->table().*Destroy)(device_->get(), handle_, nullptr);
  }

  [[nodiscard]] Handle get() const { return handle_; }

 private:
  const Device* device_ = nullptr;
  Handle handle_{};
};

#define PTXVK_OWNED(Name) \
  using Owned##Name =     \
      Owned<Vk##Name, &VolkDeviceTable::vkCreate##Name, &VolkDeviceTable::vkDestroy##Name>
PTXVK_OWNED(CommandPool);
PTXVK_OWNED(DescriptorPool);
PTXVK_OWNED(DescriptorSetLayout);
PTXVK_OWNED(ImageView);
PTXVK_OWNED(PipelineCache);
PTXVK_OWNED(PipelineLayout);
PTXVK_OWNED(QueryPool);
PTXVK_OWNED(Sampler);
PTXVK_OWNED(Semaphore);
PTXVK_OWNED(ShaderModule);
#undef PTXVK_OWNED
using OwnedPipeline = Owned<VkPipeline, &VolkDeviceTable::vkCreateComputePipelines,
                            &VolkDeviceTable::vkDestroyPipeline>;

}  // namespace ptxvk::vulkan
