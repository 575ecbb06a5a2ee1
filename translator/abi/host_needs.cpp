#include "translator/abi/host_needs.h"

namespace ptxvk {
namespace {

/// The features that are not part of Vulkan 1.2.
constexpr std::pair<Feature, const char*> kExtensions[] = {
    {Feature::BufferFloatAdd, "VK_EXT_shader_atomic_float"},
    {Feature::SharedFloatAdd, "VK_EXT_shader_atomic_float"},
    {Feature::AliasedShared, "VK_KHR_workgroup_memory_explicit_layout"},
    {Feature::CooperativeMatrix, "VK_KHR_cooperative_matrix"},
    {Feature::Clock, "VK_KHR_shader_clock"},
    {Feature::DeviceClock, "VK_KHR_shader_clock"},
    {Feature::MaximalReconvergence, "VK_KHR_shader_maximal_reconvergence"}};

}  // namespace

DeviceNeeds deviceNeedsOf(const Manifest& manifest) {
  DeviceNeeds needs;
  manifest.features.forEach([&](Feature feature) { needs.features.push_back(nameOf(feature)); });
  for (const auto& [feature, extension] : kExtensions) {
    if (manifest.features.has(feature)) needs.extensions.insert(extension);
  }
  if (manifest.subgroupSize != 0) {
    needs.features.insert(needs.features.end(), {"subgroupSizeControl", "computeFullSubgroups"});
    needs.extensions.insert("VK_EXT_subgroup_size_control");
  }
  return needs;
}

uint32_t bufferBytesOf(const Manifest& manifest, HostValue value) {
  if (value == HostValue::ImageTable) return manifest.imageTableBytes;
  return value == HostValue::Status ? kStatusBytes : 0;
}

std::string_view nameOf(SpecializationConstant constant) {
  constexpr std::string_view kNames[] = {"blockX", "blockY", "blockZ", "dynamicSharedBytes",
                                         "invocations"};
  return kNames[static_cast<size_t>(constant)];
}

std::string_view nameOf(ImageBinding binding) {
  constexpr std::string_view kNames[] = {"texels", "filtered", "surfaces"};
  return kNames[static_cast<size_t>(binding)];
}

}  // namespace ptxvk
