#pragma once

#include <memory>

#include "runtime/files/files.h"
#include "runtime/images/texture_description.h"
#include "vulkan/descriptor_arrays.h"
#include "vulkan/image.h"

namespace ptxvk::runtime {

/// The records that handles index, and the descriptors behind them. See `shaders/images.glsl`.
class ImageTable {
 public:
  /// As the shader lays it out.
  struct Record {
    uint64_t address = 0;
    uint32_t pitch = 0;
    uint32_t slot = 0;
    std::array<uint32_t, 3> extent{};
    uint32_t dimensions = 0;
    std::array<uint32_t, 3> addressModes{};
    uint32_t encoding = 0;
    uint32_t channels = 0;
    uint32_t channelBytes = 0;
    uint32_t isNormalized = 0;
    uint32_t isFiltered = 0;
  };

  struct Details {
    std::array<uint32_t, 4> border{};
    float levelBias = 0;
    float lowestLevel = 0;
    float highestLevel = 0;
    uint32_t lastLevel = 0;
    uint32_t layers = 0;
    uint32_t blendsLevels = 0;
    uint32_t isSrgb = 0;
    uint32_t isSeamless = 0;

    bool operator==(const Details&) const = default;
  };

  /// One handle, and what must live as long as work may use it.
  struct Entry {
    /// Any free handle, if `wanted` is 0.
    Entry(ImageTable& owner, uint32_t wanted);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { freeHandles->push_back(handle); }

    std::shared_ptr<std::vector<uint32_t>> freeHandles;
    uint32_t handle = 0;
    std::shared_ptr<const vulkan::Image> image;
    vulkan::OwnedImageView rawView;
    vulkan::OwnedImageView filteredView;
    vulkan::OwnedSampler sampler;
  };

  ImageTable(vulkan::Queue& queue, vulkan::DescriptorArrays& descriptors);
  /// The arrays of `ImageBinding`.
  static vulkan::DescriptorArrays makeDescriptors(const vulkan::Device& device);

  [[nodiscard]] vulkan::Queue& queue() { return queue_; }
  [[nodiscard]] vulkan::DescriptorArrays& descriptors() { return descriptors_; }
  [[nodiscard]] uint64_t address() const { return records_.address(); }
  void write(const Entry& entry, const Record& record, const Details& details);

 private:
  vulkan::Queue& queue_;
  vulkan::DescriptorArrays& descriptors_;
  vulkan::Buffer records_;
  /// By handle. Most textures have none, and are spared a second write.
  std::vector<bool> hasDetails_;
  /// Shared with the entries, which the queue may hold for longer than the table lives.
  std::shared_ptr<std::vector<uint32_t>> freeHandles_;
};

}  // namespace ptxvk::runtime
