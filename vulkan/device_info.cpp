#include "vulkan/device_info.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "vulkan/features.h"

namespace ptxvk::vulkan {
namespace {

/// Older ones stop loops early and number lanes by row.
constexpr uint32_t kOldestLavapipe = 25;

/// A family without graphics has the longer watchdog, and does not hold up the desktop.
void chooseQueueFamily(DeviceInfo& info) {
  VkPhysicalDevice device = info.handle;
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  info.queueFamily = UINT32_MAX;
  const auto meritOf = [&](uint32_t family) {
    return std::pair(families[family].timestampValidBits != 0,
                     (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0);
  };
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0 ||
        (info.foreign && family != info.foreign->queueFamily))
      continue;
    if (info.queueFamily != UINT32_MAX && meritOf(family) <= meritOf(info.queueFamily)) continue;
    info.queueFamily = family;
    info.timestampBits = families[family].timestampValidBits;
  }
  for (uint32_t family = 0; family < count && !info.foreign; ++family) {
    if ((families[family].queueFlags & VK_QUEUE_SPARSE_BINDING_BIT) != 0 &&
        info.bindingFamily != info.queueFamily)
      info.bindingFamily = family;
  }
}

uint64_t largestDeviceHeap(VkPhysicalDevice device) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  uint64_t largest = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) largest = std::max(largest, heap.size);
  }
  return largest;
}

/// Only vendors' own extensions tell.
uint32_t countMultiprocessors(VkPhysicalDevice device, const FeatureChain& chain) {
  const auto query = [&]<typename Properties>(Properties properties, std::string_view extension) {
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties};
    if (chain.offers(extension)) vkGetPhysicalDeviceProperties2(device, &all);
    return properties;
  };
  const auto amd = query(
      VkPhysicalDeviceShaderCoreProperties2AMD{
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD},
      VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME);
  const auto nvidia = query(
      VkPhysicalDeviceShaderSMBuiltinsPropertiesNV{
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV},
      VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
  const auto arm = query(
      VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM{
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_BUILTINS_PROPERTIES_ARM},
      VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME);
  return std::max({amd.activeComputeUnitCount, nvidia.shaderSMCount, arm.shaderCoreCount});
}

void addProperties(DeviceInfo& info, const VkPhysicalDeviceVulkan11Properties& vulkan11,
                   const VkPhysicalDeviceVulkan12Properties& vulkan12) {
  const auto addIf = [&](bool has, std::string_view name) {
    if (has) info.features.insert(name);
  };
#define PTXVK_OPERATION(bit) addIf((vulkan11.subgroupSupportedOperations & (bit)) != 0, #bit)
#define PTXVK_PROPERTY(name) addIf(vulkan12.name == VK_TRUE, #name)
  PTXVK_OPERATION(VK_SUBGROUP_FEATURE_VOTE_BIT);
  PTXVK_OPERATION(VK_SUBGROUP_FEATURE_BALLOT_BIT);
  PTXVK_OPERATION(VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
  PTXVK_OPERATION(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
  PTXVK_PROPERTY(shaderSignedZeroInfNanPreserveFloat16);
  PTXVK_PROPERTY(shaderRoundingModeRTEFloat16);
  PTXVK_PROPERTY(shaderSignedZeroInfNanPreserveFloat32);
  PTXVK_PROPERTY(shaderSignedZeroInfNanPreserveFloat64);
  PTXVK_PROPERTY(shaderRoundingModeRTEFloat32);
  PTXVK_PROPERTY(shaderRoundingModeRTEFloat64);
  // A device may need the same mode for all widths, or for halves and doubles.
  const auto independence = vulkan12.denormBehaviorIndependence;
  const bool keepsOthers =
      (vulkan12.shaderDenormPreserveFloat16 == VK_TRUE || !info.has("shaderFloat16")) &&
      (vulkan12.shaderDenormPreserveFloat64 == VK_TRUE || !info.has("shaderFloat64"));
  const bool isTied = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
      (keepsOthers && (!isTied || vulkan12.shaderDenormPreserveFloat32 == VK_TRUE))) {
    PTXVK_PROPERTY(shaderDenormPreserveFloat16);
    PTXVK_PROPERTY(shaderDenormPreserveFloat64);
  }
  if (!isTied || keepsOthers) PTXVK_PROPERTY(shaderDenormPreserveFloat32);
  if (!isTied) PTXVK_PROPERTY(shaderDenormFlushToZeroFloat32);
#undef PTXVK_PROPERTY
#undef PTXVK_OPERATION
}

/// Cooperative matrices count only if they have a tile that divides those of `mma`.
void chooseMatrixTile(DeviceInfo& info) {
  if (info.features.erase("cooperativeMatrix") == 0) return;
  // Volk is older than this function.
  const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      vkGetInstanceProcAddr(info.foreign ? info.foreign->instance : volkGetLoadedInstance(),
                            "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 0;
  list(info.handle, &count, nullptr);
  std::vector<VkCooperativeMatrixPropertiesKHR> offers(
      count, {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
  list(info.handle, &count, offers.data());
  for (const std::array<uint32_t, 3> tile : {std::array{16U, 8U, 16U}, {16, 16, 16}, {8, 8, 8}}) {
    const auto suits = [&](const VkCooperativeMatrixPropertiesKHR& offer) {
      return std::array{offer.MSize, offer.NSize, offer.KSize} == tile &&
             offer.scope == VK_SCOPE_SUBGROUP_KHR && offer.AType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
             offer.BType == offer.AType && offer.CType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
             offer.ResultType == offer.CType;
    };
    if (std::ranges::none_of(offers, suits)) continue;
    info.matrixTile = tile;
    info.features.insert("cooperativeMatrix");
    return;
  }
}

std::string whyUnusable(const DeviceInfo& info,
                        const VkPhysicalDeviceVulkan12Properties& vulkan12) {
  if (info.queueFamily == UINT32_MAX)
    return info.foreign ? "its queue cannot compute" : "it has no compute queue";
  for (const std::string_view needed :
       {"bufferDeviceAddress", "shaderInt64", "timelineSemaphore"}) {
    if (!info.has(needed))
      return fmt::format("it {} {}", info.foreign ? "was created without" : "lacks", needed);
  }
  const std::string_view version = vulkan12.driverInfo;
  if (info.isLavapipe && version < fmt::format("Mesa {}", kOldestLavapipe)) {
    return fmt::format("lavapipe before Mesa {} computes wrong results", kOldestLavapipe);
  }
  return "";
}

}  // namespace

std::string_view DeviceInfo::typeName() const {
  constexpr std::string_view kNames[] = {"other", "integrated GPU", "discrete GPU", "virtual GPU",
                                         "CPU"};
  return kNames[static_cast<size_t>(type) < std::size(kNames) ? static_cast<size_t>(type) : 0];
}

uint64_t DeviceInfo::availableBytes() const {
  if (!reportsBudget) return memoryBytes;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 memory{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                           &budget};
  vkGetPhysicalDeviceMemoryProperties2(handle, &memory);
  uint64_t most = 0;
  for (uint32_t heap = 0; heap < memory.memoryProperties.memoryHeapCount; ++heap) {
    const VkDeviceSize allowed = budget.heapBudget[heap];
    if ((memory.memoryProperties.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
      most = std::max(most, allowed - std::min(allowed, budget.heapUsage[heap]));
  }
  return most;
}

std::string DeviceInfo::version() const {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(apiVersion), VK_API_VERSION_MINOR(apiVersion),
                     VK_API_VERSION_PATCH(apiVersion));
}

DeviceInfo describeDevice(VkPhysicalDevice device, const std::optional<ForeignDevice>& foreign) {
  VkPhysicalDeviceProperties core{};
  vkGetPhysicalDeviceProperties(device, &core);
  DeviceInfo info{.handle = device,
                  .name = core.deviceName,
                  .type = core.deviceType,
                  .apiVersion = core.apiVersion,
                  .limits = core.limits,
                  .memoryBytes = largestDeviceHeap(device),
                  .foreign = foreign};
  chooseQueueFamily(info);
  if (core.apiVersion < VK_API_VERSION_1_2) {
    info.whyUnusable = "it does not support Vulkan 1.2";
    return info;
  }
  const FeatureChain chain(device);
  info.features = foreign ? foreign->features : chain.enabled();
  info.multiprocessors = countMultiprocessors(device, chain);

  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
  VkPhysicalDeviceVulkan12Properties vulkan12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
      info.has("subgroupSizeControl") ? &sizes : nullptr};
  VkPhysicalDeviceVulkan11Properties vulkan11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &vulkan12};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &vulkan11};
  vkGetPhysicalDeviceProperties2(device, &all);

  info.driver = fmt::format("{} {}", vulkan12.driverName, vulkan12.driverInfo);
  info.identity = fmt::format("{} {} {} {} {:02x}", info.name, info.driver, core.deviceID,
                              core.driverVersion, fmt::join(core.pipelineCacheUUID, ""));
  info.isLavapipe = vulkan12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  info.reportsBudget = chain.offers(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  info.largestAllocation = vulkan11.maxMemoryAllocationSize;
  info.smallestSubgroup = info.largestSubgroup = vulkan11.subgroupSize;
  if ((sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) {
    info.smallestSubgroup = sizes.minSubgroupSize;
    info.largestSubgroup = sizes.maxSubgroupSize;
    info.maxSubgroupsPerWorkgroup = sizes.maxComputeWorkgroupSubgroups;
  } else {
    info.features.erase("subgroupSizeControl");
  }
  addProperties(info, vulkan11, vulkan12);
  // Enabled alone, it would forbid the atomics of every other shader.
  if (!info.has("vulkanMemoryModelDeviceScope")) info.features.erase("vulkanMemoryModel");
  chooseMatrixTile(info);
  // Its cooperative matrices are written for 8 lanes.
  if (info.isLavapipe && info.largestSubgroup != 8) info.features.erase("cooperativeMatrix");
  // It crashes on joining two halves as it does on joining two words; see hide_wide_bits.h.
  if (info.isLavapipe && info.largestSubgroup == 16) info.features.erase("shaderFloat16");
  info.whyUnusable = whyUnusable(info, vulkan12);
  return info;
}

}  // namespace ptxvk::vulkan
