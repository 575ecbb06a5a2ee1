#include "vulkan/features.h"

#include <algorithm>
#include <cstddef>

#include "vulkan/error.h"

namespace ptxvk::vulkan {

namespace {

/// Where in which structure a feature is. Vulkan has two places for many.
struct Flag {
  std::string_view name;
  VkStructureType structure;
  size_t offset;
};

#define PTXVK_FLAG(Type, TYPE, name) \
  Flag { #name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Type, name) }
#define PTXVK_CORE(name)                                   \
  Flag {                                                   \
#name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,   \
        offsetof(VkPhysicalDeviceFeatures2, features.name) \
  }
#define PTXVK_PROMOTED(minor, Type, TYPE, name)                            \
  PTXVK_FLAG(Vulkan1##minor##Features, VULKAN_1_##minor##_FEATURES, name), \
      PTXVK_FLAG(Type##Features, TYPE##_FEATURES, name)
#define PTXVK_INDEXING(name) PTXVK_PROMOTED(2, DescriptorIndexing, DESCRIPTOR_INDEXING, name)
#define PTXVK_SHARED_LAYOUT(name)                      \
  PTXVK_FLAG(WorkgroupMemoryExplicitLayoutFeaturesKHR, \
             WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, name)
#define PTXVK_FLOAT_ATOMIC(name) \
  PTXVK_FLAG(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, name)

constexpr Flag kFlags[] = {
    PTXVK_CORE(shaderInt64),
    PTXVK_CORE(shaderInt16),
    PTXVK_CORE(shaderFloat64),
    PTXVK_CORE(sparseBinding),
    PTXVK_CORE(sparseResidencyBuffer),
    PTXVK_CORE(shaderSampledImageArrayDynamicIndexing),
    PTXVK_CORE(shaderStorageImageArrayDynamicIndexing),
    PTXVK_CORE(shaderStorageImageExtendedFormats),
    PTXVK_CORE(shaderStorageImageReadWithoutFormat),
    PTXVK_CORE(shaderStorageImageWriteWithoutFormat),
    PTXVK_PROMOTED(1, 16BitStorage, 16BIT_STORAGE, storageBuffer16BitAccess),
    PTXVK_PROMOTED(2, 8BitStorage, 8BIT_STORAGE, storageBuffer8BitAccess),
    PTXVK_PROMOTED(2, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS, bufferDeviceAddress),
    PTXVK_PROMOTED(2, TimelineSemaphore, TIMELINE_SEMAPHORE, timelineSemaphore),
    PTXVK_PROMOTED(2, ShaderFloat16Int8, SHADER_FLOAT16_INT8, shaderInt8),
    PTXVK_PROMOTED(2, ShaderFloat16Int8, SHADER_FLOAT16_INT8, shaderFloat16),
    PTXVK_PROMOTED(2, ShaderAtomicInt64, SHADER_ATOMIC_INT64, shaderBufferInt64Atomics),
    PTXVK_PROMOTED(2, ShaderAtomicInt64, SHADER_ATOMIC_INT64, shaderSharedInt64Atomics),
    PTXVK_PROMOTED(3, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, subgroupSizeControl),
    PTXVK_PROMOTED(3, SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, computeFullSubgroups),
    PTXVK_PROMOTED(2, VulkanMemoryModel, VULKAN_MEMORY_MODEL, vulkanMemoryModel),
    PTXVK_PROMOTED(2, VulkanMemoryModel, VULKAN_MEMORY_MODEL, vulkanMemoryModelDeviceScope),
    PTXVK_FLAG(CooperativeMatrixFeaturesKHR, COOPERATIVE_MATRIX_FEATURES_KHR, cooperativeMatrix),
    PTXVK_INDEXING(runtimeDescriptorArray),
    PTXVK_INDEXING(shaderSampledImageArrayNonUniformIndexing),
    PTXVK_INDEXING(shaderStorageImageArrayNonUniformIndexing),
    PTXVK_INDEXING(descriptorBindingPartiallyBound),
    PTXVK_INDEXING(descriptorBindingSampledImageUpdateAfterBind),
    PTXVK_INDEXING(descriptorBindingStorageImageUpdateAfterBind),
    PTXVK_INDEXING(descriptorBindingUpdateUnusedWhilePending),
    PTXVK_SHARED_LAYOUT(workgroupMemoryExplicitLayout),
    PTXVK_SHARED_LAYOUT(workgroupMemoryExplicitLayout8BitAccess),
    PTXVK_SHARED_LAYOUT(workgroupMemoryExplicitLayout16BitAccess),
    PTXVK_FLOAT_ATOMIC(shaderBufferFloat32AtomicAdd),
    PTXVK_FLOAT_ATOMIC(shaderSharedFloat32AtomicAdd),
    PTXVK_FLAG(ShaderClockFeaturesKHR, SHADER_CLOCK_FEATURES_KHR, shaderSubgroupClock),
    PTXVK_FLAG(ShaderClockFeaturesKHR, SHADER_CLOCK_FEATURES_KHR, shaderDeviceClock),
    PTXVK_FLAG(PipelineExecutablePropertiesFeaturesKHR, PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
               pipelineExecutableInfo),
    PTXVK_FLAG(ShaderMaximalReconvergenceFeaturesKHR, SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR,
               shaderMaximalReconvergence)};

template <typename Visit>
void forEachFlag(VkPhysicalDeviceFeatures2& head, Visit visit) {
  for (auto* link = reinterpret_cast<VkBaseOutStructure*>(&head); link != nullptr;
       link = link->pNext) {
    for (const auto& [name, structure, offset] : kFlags) {
      if (structure == link->sType)
        visit(name, *reinterpret_cast<VkBool32*>(reinterpret_cast<char*>(link) + offset));
    }
  }
}

NameSet enabledIn(VkPhysicalDeviceFeatures2 head) {
  NameSet names;
  forEachFlag(head, [&](std::string_view name, VkBool32 flag) {
    if (flag == VK_TRUE) names.insert(name);
  });
  return names;
}

}  // namespace

NameSet featuresEnabledBy(const VkDeviceCreateInfo& creation) {
  return enabledIn({VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(creation.pNext),
                    creation.pEnabledFeatures == nullptr ? VkPhysicalDeviceFeatures{}
                                                         : *creation.pEnabledFeatures});
}

FeatureChain::FeatureChain(VkPhysicalDevice device) {
  uint32_t count = 0;
  check(vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr), "list extensions");
  offered_.resize(count);
  check(vkEnumerateDeviceExtensionProperties(device, nullptr, &count, offered_.data()),
        "list extensions");
  reset();
  vkGetPhysicalDeviceFeatures2(device, &core_);
}

bool FeatureChain::offers(std::string_view extension) const {
  return std::ranges::any_of(
      offered_, [&](const auto& offered) { return extension == offered.extensionName; });
}

void FeatureChain::reset() {
  void* next = nullptr;
  extensions_.clear();
  const auto link = [&](auto& structure, VkStructureType type, const char* extension = nullptr) {
    structure = {type, next};
    if (extension != nullptr && !offers(extension)) return;
    if (extension != nullptr) extensions_.push_back(extension);
    next = &structure;
  };
  link(statistics_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
       VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  link(matrices_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
       VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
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

NameSet FeatureChain::enabled() const { return enabledIn(core_); }

void FeatureChain::enableOnly(const NameSet& names) {
  reset();
  forEachFlag(core_, [&](std::string_view name, VkBool32& flag) {
    flag = names.contains(name) ? VK_TRUE : VK_FALSE;
  });
}

}  // namespace ptxvk::vulkan
