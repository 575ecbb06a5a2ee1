#include "vulkan/image.h"

#include <fmt/format.h>
#include <vk_mem_alloc.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ptxvk::vulkan {
namespace {

constexpr VkImageUsageFlags kShaderUsage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;

VkFormat rawFormat(uint32_t texelBytes) {
  constexpr VkFormat kFormats[] = {VK_FORMAT_R8_UINT, VK_FORMAT_R16_UINT, VK_FORMAT_R32_UINT,
                                   VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT};
  return kFormats[std::countr_zero(texelBytes)];
}

}  // namespace

Image::Image(Queue& queue, VkImageViewType type, VkExtent3D extent, uint32_t levels,
             uint32_t texelBytes)
    : queue_(queue), device_(queue.device()), type_(type), texelBytes_(texelBytes) {
  const bool is3D = type == VK_IMAGE_VIEW_TYPE_3D;
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
      .imageType = is3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = rawFormat(texelBytes),
      .extent = {extent.width, extent.height, is3D ? extent.depth : 1},
      .mipLevels = levels,
      .arrayLayers = is3D ? 1 : extent.depth,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = kShaderUsage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties limits{};
  check(vkGetPhysicalDeviceImageFormatProperties(device_.info().handle, info.format, info.imageType,
                                                 info.tiling, info.usage, info.flags, &limits),
        "create an image");
  VkExtent3D most = limits.maxExtent;
  if (type == VK_IMAGE_VIEW_TYPE_2D_ARRAY) most.depth = limits.maxArrayLayers;
  if (extent.width > most.width || extent.height > most.height || extent.depth > most.depth) {
    throw Error(fmt::format("an image of {} x {} x {} is past the device's limit of {} x {} x {}",
                            extent.width, extent.height, extent.depth, most.width, most.height,
                            most.depth));
  }
  if (levels > limits.maxMipLevels)
    throw Error(fmt::format("an image of {} levels is past the device's limit of {}", levels,
                            limits.maxMipLevels));
  const VmaAllocationCreateInfo request{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
  VkCommandBuffer commands = queue.nextCommand(Work::Transfer);
  check(vmaCreateImage(device_.allocator(), &info, &request, &image_, &allocation_, nullptr),
        "create an image");

  const VkImageMemoryBarrier toGeneral{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image_,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, info.arrayLayers}};
  device_.table().vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0,
                                       nullptr, 1, &toGeneral);
}

Image::~Image() { vmaDestroyImage(device_.allocator(), image_, allocation_); }

OwnedImageView Image::rawView(const Part& part) const {
  return view(part, rawFormat(texelBytes_), kShaderUsage);
}

OwnedImageView Image::sampledView(const Part& part, VkFormat format, uint32_t channels) const {
  return view(part, format, VK_IMAGE_USAGE_SAMPLED_BIT,
              {.a = channels < 4 ? VK_COMPONENT_SWIZZLE_ZERO : VK_COMPONENT_SWIZZLE_IDENTITY});
}

OwnedImageView Image::view(const Part& part, VkFormat format, VkImageUsageFlags usage,
                           VkComponentMapping components) const {
  const VkImageViewUsageCreateInfo restriction{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = usage};
  const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .pNext = &restriction,
                                   .image = image_,
                                   .viewType = type_,
                                   .format = format,
                                   .components = components,
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, part.firstLevel,
                                                        part.levels, part.firstLayer, part.layers}};
  return {device_, info, "create an image view"};
}

VkBufferImageCopy Image::regionOf(const Box& box) const {
  VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, box.level, 0, 1},
                           .imageOffset = box.start,
                           .imageExtent = box.size};
  if (type_ != VK_IMAGE_VIEW_TYPE_2D_ARRAY) return region;
  region.imageSubresource.baseArrayLayer =
      static_cast<uint32_t>(std::exchange(region.imageOffset.z, 0));
  region.imageSubresource.layerCount = std::exchange(region.imageExtent.depth, 1);
  return region;
}

uint64_t Image::bytesIn(const Box& box) const {
  return uint64_t{texelBytes_} * box.size.width * box.size.height * box.size.depth;
}

void Image::write(const Box& box, std::span<const uint8_t> texels) {
  if (texels.size() != bytesIn(box))
    throw Error(fmt::format("an image of {} bytes cannot take {}", bytesIn(box), texels.size()));
  const std::shared_ptr<Buffer> staging = queue_.stage(texels);
  copyFrom(*staging, box);
  queue_.keepAlive(staging);
}

void Image::copyFrom(const Buffer& texels, const Box& box) {
  const VkBufferImageCopy region = regionOf(box);
  device_.table().vkCmdCopyBufferToImage(queue_.nextCommand(Work::Transfer), texels.get(), image_,
                                         VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

void Image::copyTo(const Buffer& texels, const Box& box) {
  const VkBufferImageCopy region = regionOf(box);
  device_.table().vkCmdCopyImageToBuffer(queue_.nextCommand(Work::Transfer), image_,
                                         VK_IMAGE_LAYOUT_GENERAL, texels.get(), 1, &region);
}

std::vector<uint8_t> Image::read(const Box& box) {
  const Buffer staging(device_, bytesIn(box), Memory::Readback);
  copyTo(staging, box);
  queue_.finish();
  staging.invalidate(bytesIn(box));
  return {staging.mapped().begin(), staging.mapped().end()};
}

bool canFilter(const Device& device, VkFormat format) {
  VkFormatProperties properties{};
  vkGetPhysicalDeviceFormatProperties(device.info().handle, format, &properties);
  return (properties.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) !=
         0;
}

}  // namespace ptxvk::vulkan
