#pragma once

#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// A 2D or 3D image of raw texels that can also be viewed in any format of the same size. It stays
/// in the general layout.
class Image {
 public:
  /// `texelBytes` is 1, 2, 4, 8 or 16.
  Image(Queue& queue, VkExtent3D extent, bool is3D, uint32_t texelBytes);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  /// Unsigned integers, for fetches, loads and stores.
  [[nodiscard]] OwnedImageView rawView() const;
  /// What lies past its channels reads 0, alpha included.
  [[nodiscard]] OwnedImageView sampledView(VkFormat format, uint32_t channels) const;

  /// Some of the texels, which are tightly packed when outside the image.
  struct Box {
    VkOffset3D start;
    VkExtent3D size;
  };
  [[nodiscard]] Box whole() const { return {{}, extent_}; }

  void write(const Box& box, std::span<const uint8_t> texels);
  /// Waits.
  std::vector<uint8_t> read(const Box& box);
  /// The same with the start of a buffer, and no wait.
  void copyFrom(const Buffer& texels, const Box& box);
  void copyTo(const Buffer& texels, const Box& box);

 private:
  [[nodiscard]] OwnedImageView view(VkFormat format, VkImageUsageFlags usage,
                                    VkComponentMapping components = {}) const;
  [[nodiscard]] uint64_t bytesIn(const Box& box) const;

  Queue& queue_;
  const Device& device_;
  VkExtent3D extent_;
  bool is3D_;
  uint32_t texelBytes_;
  VkImage image_ = VK_NULL_HANDLE;
  VmaAllocation allocation_ = nullptr;
};

bool canFilter(const Device& device, VkFormat format);

}  // namespace ptxvk::vulkan
