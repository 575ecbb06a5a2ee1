#pragma once

#include <vector>

#include "vulkan/device_info.h"

namespace ptxvk::vulkan {

/// Those of the features that ptxvk knows which the creation of a device enables.
NameSet featuresEnabledBy(const VkDeviceCreateInfo& creation);

/// The chain of feature structures that ptxvk reads and enables. It points into itself.
class FeatureChain {
 public:
  /// Reads what a Vulkan 1.2 device supports.
  explicit FeatureChain(VkPhysicalDevice device);
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  [[nodiscard]] NameSet enabled() const;

  [[nodiscard]] bool offers(std::string_view extension) const;

  void enableOnly(const NameSet& names);

  [[nodiscard]] const VkPhysicalDeviceFeatures2* head() const { return &core_; }
  /// The extensions that the chain's structures belong to.
  [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  /// Clears every flag, and links the structures of the extensions on offer.
  void reset();

  VkPhysicalDeviceFeatures2 core_{};
  VkPhysicalDeviceVulkan11Features vulkan11_{};
  VkPhysicalDeviceVulkan12Features vulkan12_{};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroupSize_{};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomicFloat_{};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR sharedLayout_{};
  VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence_{};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices_{};
  VkPhysicalDeviceShaderClockFeaturesKHR clock_{};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics_{};
  std::vector<const char*> extensions_;

  std::vector<VkExtensionProperties> offered_;
};

}  // namespace ptxvk::vulkan
