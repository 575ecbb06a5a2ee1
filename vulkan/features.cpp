#include "vulkan/features.h"

#include <algorithm>

#include "vulkan/error.h"

namespace ptxvk::vulkan {

FeatureChain::FeatureChain(VkPhysicalDevice device) {
  uint32_t count = 0;
  check(vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr), "list extensions");
  offered_.resize(count);
  check(vkEnumerateDeviceExtensionProperties(device, nullptr, &count, offered_.data()),
        "list extensions");
  reset();
  vkGetPhysicalDeviceFeatures2(device, &core_);

#define PTXVK_FLAG(structure, name) {#name, &(structure).name}
  flags_ = {PTXVK_FLAG(core_.features, shaderInt64),
            PTXVK_FLAG(core_.features, shaderInt16),
            PTXVK_FLAG(core_.features, shaderFloat64),
            PTXVK_FLAG(core_.features, shaderSampledImageArrayDynamicIndexing),
            PTXVK_FLAG(core_.features, shaderStorageImageArrayDynamicIndexing),
            PTXVK_FLAG(core_.features, shaderStorageImageExtendedFormats),
            PTXVK_FLAG(core_.features, shaderStorageImageReadWithoutFormat),
            PTXVK_FLAG(core_.features, shaderStorageImageWriteWithoutFormat),
            PTXVK_FLAG(vulkan11_, storageBuffer16BitAccess),
            PTXVK_FLAG(vulkan12_, bufferDeviceAddress),
            PTXVK_FLAG(vulkan12_, timelineSemaphore),
            PTXVK_FLAG(vulkan12_, shaderInt8),
            PTXVK_FLAG(vulkan12_, shaderFloat16),
            PTXVK_FLAG(clock_, shaderSubgroupClock),
            PTXVK_FLAG(statistics_, pipelineExecutableInfo),
            PTXVK_FLAG(vulkan12_, storageBuffer8BitAccess),
            PTXVK_FLAG(vulkan12_, shaderBufferInt64Atomics),
            PTXVK_FLAG(vulkan12_, shaderSharedInt64Atomics),
            PTXVK_FLAG(vulkan12_, runtimeDescriptorArray),
            PTXVK_FLAG(vulkan12_, shaderSampledImageArrayNonUniformIndexing),
            PTXVK_FLAG(vulkan12_, shaderStorageImageArrayNonUniformIndexing),
            PTXVK_FLAG(vulkan12_, descriptorBindingPartiallyBound),
            PTXVK_FLAG(vulkan12_, descriptorBindingSampledImageUpdateAfterBind),
            PTXVK_FLAG(vulkan12_, descriptorBindingStorageImageUpdateAfterBind),
            PTXVK_FLAG(vulkan12_, descriptorBindingUpdateUnusedWhilePending),
            PTXVK_FLAG(subgroupSize_, subgroupSizeControl),
            PTXVK_FLAG(subgroupSize_, computeFullSubgroups),
            PTXVK_FLAG(atomicFloat_, shaderBufferFloat32AtomicAdd),
            PTXVK_FLAG(atomicFloat_, shaderSharedFloat32AtomicAdd),
            PTXVK_FLAG(sharedLayout_, workgroupMemoryExplicitLayout),
            PTXVK_FLAG(sharedLayout_, workgroupMemoryExplicitLayout8BitAccess),
            PTXVK_FLAG(sharedLayout_, workgroupMemoryExplicitLayout16BitAccess),
            PTXVK_FLAG(reconvergence_, shaderMaximalReconvergence)};
#undef PTXVK_FLAG
}

void FeatureChain::reset() {
  void* next = nullptr;
  extensions_.clear();
  const auto link = [&](auto& structure, VkStructureType type, const char* extension = nullptr) {
    structure = {type, next};
    const auto isNamed = [&](const auto& offered) {
      return std::string_view(offered.extensionName) == extension;
    };
    if (extension != nullptr && std::ranges::none_of(offered_, isNamed)) return;
    if (extension != nullptr) extensions_.push_back(extension);
    next = &structure;
  };
  link(statistics_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
       VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  link(clock_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
       VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
  link(reconvergence_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR,
       VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME);
  link(sharedLayout_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
       VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME);
  link(atomicFloat_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
       VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  link(subgroupSize_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
       VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  link(vulkan12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  link(vulkan11_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  link(core_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
}

NameSet FeatureChain::enabled() const {
  NameSet names;
  for (const auto& [name, flag] : flags_) {
    if (*flag == VK_TRUE) names.insert(name);
  }
  return names;
}

void FeatureChain::enableOnly(const NameSet& names) {
  reset();
  for (const auto& [name, flag] : flags_) *flag = names.contains(name) ? VK_TRUE : VK_FALSE;
}

}  // namespace ptxvk::vulkan
