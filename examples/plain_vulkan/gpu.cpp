#include "gpu.h"

#include <cstring>
#include <stdexcept>

void check(VkResult result) {
  if (result < VK_SUCCESS) throw std::runtime_error("Vulkan error " + std::to_string(result));
}

VkResult createComputePipeline(VkDevice device, const VkComputePipelineCreateInfo* info,
                               const VkAllocationCallbacks* allocator, VkPipeline* pipeline) {
  return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, allocator, pipeline);
}

Gpu::Gpu(std::set<std::string> features, std::vector<std::string> extensions)
    : extensionNames_(std::move(extensions)) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  check(vkCreateInstance(&info, nullptr, &instance));
  chooseDevice();
  enable(std::move(features));
  for (const std::string& name : extensionNames_) extensions_.push_back(name.c_str());
  queues_ = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
             .queueFamilyIndex = queueFamily,
             .queueCount = 1,
             .pQueuePriorities = &priority_};
  creation = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
              .pNext = &vulkan12_,
              .queueCreateInfoCount = 1,
              .pQueueCreateInfos = &queues_,
              .enabledExtensionCount = static_cast<uint32_t>(extensions_.size()),
              .ppEnabledExtensionNames = extensions_.data(),
              .pEnabledFeatures = &core_};
  check(vkCreateDevice(physicalDevice, &creation, nullptr, &device));
}

Gpu::~Gpu() {
  for (; !cleanUps_.empty(); cleanUps_.pop_back()) cleanUps_.back()();
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

void Gpu::chooseDevice() {
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance, &count, &physicalDevice));
  if (count == 0) throw std::runtime_error("there is no Vulkan device");
  vkGetPhysicalDeviceQueueFamilyProperties(physicalDevice, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(physicalDevice, &count, families.data());
  while ((families.at(queueFamily).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++queueFamily;
}

void Gpu::enable(std::set<std::string> features) {
  core_.shaderInt64 = features.erase("shaderInt64");
  core_.shaderInt16 = features.erase("shaderInt16");
  core_.shaderFloat64 = features.erase("shaderFloat64");
  vulkan12_.bufferDeviceAddress = features.erase("bufferDeviceAddress");
  vulkan12_.timelineSemaphore = features.erase("timelineSemaphore");
  sizeControl_.subgroupSizeControl = features.erase("subgroupSizeControl");
  sizeControl_.computeFullSubgroups = features.erase("computeFullSubgroups");
  if (sizeControl_.subgroupSizeControl) vulkan12_.pNext = &sizeControl_;

  // The others are properties, which a device has or lacks.
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
      sizeControl_.subgroupSizeControl ? &subgroupSizes : nullptr};
  VkPhysicalDeviceFloatControlsProperties floats{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES, &subgroups};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &floats};
  vkGetPhysicalDeviceProperties2(physicalDevice, &properties);
  const VkSubgroupFeatureFlags operations = subgroups.supportedOperations;
  const std::pair<const char*, uint32_t> offered[] = {
      {"shaderRoundingModeRTEFloat32", floats.shaderRoundingModeRTEFloat32},
      {"shaderSignedZeroInfNanPreserveFloat32", floats.shaderSignedZeroInfNanPreserveFloat32},
      {"VK_SUBGROUP_FEATURE_VOTE_BIT", operations & VK_SUBGROUP_FEATURE_VOTE_BIT},
      {"VK_SUBGROUP_FEATURE_BALLOT_BIT", operations & VK_SUBGROUP_FEATURE_BALLOT_BIT},
      {"VK_SUBGROUP_FEATURE_SHUFFLE_BIT", operations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
      {"VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", operations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT}};
  for (const auto& [name, isOffered] : offered) {
    if (isOffered != 0) features.erase(name);
  }
  if (!features.empty())
    throw std::runtime_error("this example cannot enable " + *features.begin());
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physicalDevice, &memory);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) != 0 &&
        (memory.memoryTypes[type].propertyFlags & properties) == properties) {
      return make(vkAllocateMemory, vkFreeMemory,
                  {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
    }
  }
  throw std::runtime_error("the device has no fitting memory");
}

Gpu::Buffer Gpu::makeBuffer(VkDeviceSize size) {
  Buffer buffer{make(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
       .size = size,
       .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT})};
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, buffer.handle, memory, 0));
  check(vkMapMemory(device, memory, 0, size, 0, reinterpret_cast<void**>(&buffer.mapped)));
  std::memset(buffer.mapped, 0, size);
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       buffer.handle};
  buffer.address = vkGetBufferDeviceAddress(device, &info);
  return buffer;
}

VkImage Gpu::makeImage(VkExtent2D extent, std::span<const float> texels) {
  const VkExtent3D size{extent.width, extent.height, 1};
  VkImage image = make(vkCreateImage, vkDestroyImage,
                       {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                        .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                        .imageType = VK_IMAGE_TYPE_2D,
                        .format = VK_FORMAT_R32_SFLOAT,
                        .extent = size,
                        .mipLevels = 1,
                        .arrayLayers = 1,
                        .samples = VK_SAMPLE_COUNT_1_BIT,
                        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image, &needs);
  check(vkBindImageMemory(device, image, allocate(needs, 0), 0));

  const Buffer staging = makeBuffer(texels.size_bytes());
  std::memcpy(staging.mapped, texels.data(), texels.size_bytes());
  run([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier layout{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                      .image = image,
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &layout);
    const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = size};
    vkCmdCopyBufferToImage(commands, staging.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  });
  return image;
}

void Gpu::run(const std::function<void(VkCommandBuffer)>& record) {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = make(
          vkCreateCommandPool, vkDestroyCommandPool,
          {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = queueFamily}),
      .commandBufferCount = 1};
  VkCommandBuffer commands{};
  check(vkAllocateCommandBuffers(device, &allocation, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin));
  record(commands);
  const VkMemoryBarrier results{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &results, 0, nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands));

  VkQueue queue{};
  vkGetDeviceQueue(device, queueFamily, 0, &queue);
  const VkSubmitInfo submission{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
}
