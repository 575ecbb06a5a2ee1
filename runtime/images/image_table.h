#pragma once

#include <memory>

#include "runtime/files/files.h"
#include "runtime/images/texture_description.h"
#include "vulkan/descriptor_arrays.h"
#include "vulkan/image.h"

namespace ptxvk::runtime {

/// The table in device memory that describes each texture and surface, and the Vulkan descriptors
/// that go with it. A handle is an index into this table. `shaders/images.glsl` reads it.
class ImageTable {
 public:
  /// One entry of the table, in the same layout as the shader declares.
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

  /// Owns one handle, and the Vulkan objects that must stay alive while queued work may use it.
  struct Entry {
    /// Takes the handle `wanted`, or any free handle if that is 0.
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
  /// Creates one descriptor array for each `ImageBinding`.
  static vulkan::DescriptorArrays makeDescriptors(const vulkan::Device& device);

  [[nodiscard]] vulkan::Queue& queue() { return queue_; }
  [[nodiscard]] vulkan::DescriptorArrays& descriptors() { return descriptors_; }
  [[nodiscard]] uint64_t address() const { return records_.address(); }
  void write(const Entry& entry, const Record& record, const Details& details);

 private:
  vulkan::Queue& queue_;
  vulkan::DescriptorArrays& descriptors_;
  vulkan::Buffer records_;
  /// For each handle, whether its `Details` are not all zero. Most textures have no details, so
  /// this saves writing them.
  std::vector<bool> hasDetails_;
  /// This is shared with the entries, because the queue may keep an entry alive for longer than the
  /// table.
  std::shared_ptr<std::vector<uint32_t>> freeHandles_;
};

}  // namespace ptxvk::runtime
