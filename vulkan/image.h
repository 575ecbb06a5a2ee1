#pragma once

#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// A 2D, layered or 3D image of raw texels that can also be viewed in any format of the same size.
/// It stays in the general layout.
class Image {
 public:
  /// `texelBytes` is 1, 2, 4, 8 or 16.
  /// The depth of `extent` counts the layers of a `VK_IMAGE_VIEW_TYPE_2D_ARRAY`.
  Image(Queue& queue, VkImageViewType type, VkExtent3D extent, uint32_t levels,
        uint32_t texelBytes);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  /// The levels and layers of a view.
  struct Part {
    uint32_t firstLevel, levels, firstLayer, layers;
  };
  /// Unsigned integers, for fetches, loads and stores.
  [[nodiscard]] OwnedImageView rawView(const Part& part) const;
  /// What lies past its channels reads 0, alpha included.
  [[nodiscard]] OwnedImageView sampledView(const Part& part, VkFormat format,
                                           uint32_t channels) const;

  /// Some of the texels, which are tightly packed when outside the image. Layers lie along z.
  struct Box {
    VkOffset3D start;
    VkExtent3D size;
    uint32_t level = 0;
  };

  void write(const Box& box, std::span<const uint8_t> texels);
  /// Waits.
  std::vector<uint8_t> read(const Box& box);
  /// The same with the start of a buffer, and no wait.
  void copyFrom(const Buffer& texels, const Box& box);
  void copyTo(const Buffer& texels, const Box& box);

 private:
  [[nodiscard]] OwnedImageView view(const Part& part, VkFormat format, VkImageUsageFlags usage,
                                    VkComponentMapping components = {}) const;
  [[nodiscard]] VkBufferImageCopy regionOf(const Box& box) const;
  [[nodiscard]] uint64_t bytesIn(const Box& box) const;

  Queue& queue_;
  const Device& device_;
  VkImageViewType type_;
  uint32_t texelBytes_;
  VkImage image_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
};

bool canFilter(const Device& device, VkFormat format);

}  // namespace ptxvk::vulkan
