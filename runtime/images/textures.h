#pragma once

#include <map>

#include "runtime/core/pool.h"
#include "runtime/images/image_table.h"

namespace ptxvk::runtime {

/// A texture or a surface, which kernels reach through a handle. It can be destroyed without
/// waiting for the device, because the queue keeps its resources alive.
class HandleOwner {
 public:
  HandleOwner(const HandleOwner&) = delete;
  HandleOwner& operator=(const HandleOwner&) = delete;

  [[nodiscard]] uint64_t handle() const { return entry_->handle; }

 protected:
  /// `handle` is normally 0, which takes any free one. The replay of a capture asks for the handle
  /// that the program had.
  HandleOwner(ImageTable& table, uint32_t handle)
      : table_(table), entry_(std::make_shared<ImageTable::Entry>(table, handle)) {}
  ~HandleOwner();

  /// Points this handle's descriptors at the raw texels of a part of an image.
  void show(std::shared_ptr<const vulkan::Image> image, const vulkan::Image::Part& part);

  ImageTable& table_;
  std::shared_ptr<ImageTable::Entry> entry_;
};

/// A CUDA array, with all its levels. It takes no handle until it is used as a surface.
class Image {
 public:
  Image(ImageTable& table, TexelFormat format, Extent extent);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  [[nodiscard]] TexelFormat format() const { return format_; }
  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] uint64_t bytes() const { return extent_.texels() * format_.bytes(); }
  [[nodiscard]] vulkan::Image& storage() const { return *storage_; }

  /// Returns the handle of a level's surface. The surface is created on first use, and lasts as
  /// long as the image. `wanted` is 0 for any free handle; the replay of a capture passes the one
  /// that the program had.
  uint64_t handle(uint32_t level = 0, uint32_t wanted = 0) const;
  /// The handles of the surfaces that have been created so far, keyed by level.
  [[nodiscard]] std::map<uint32_t, uint32_t> surfaces() const;

  void write(std::span<const uint8_t> texels) const;
  /// Waits for all queued work, and returns the texels of all levels.
  [[nodiscard]] Bytes read() const;

 private:
  friend class Texture;
  struct Surface : HandleOwner {
    Surface(const Image& image, uint32_t level, uint32_t wanted);
  };

  [[nodiscard]] vulkan::Image::Box boxOf(uint32_t level) const;

  ImageTable& table_;
  TexelFormat format_;
  Extent extent_;
  std::shared_ptr<vulkan::Image> storage_;
  mutable std::map<uint32_t, Surface> surfaces_;
};

/// Texels in the pool: one row, or rows `pitch` bytes apart.
struct LinearTexels {
  const Allocation& memory;
  uint64_t offset = 0;
  TexelFormat format{};
  Extent extent{};
  uint32_t pitch = 0;
};

class Texture : public HandleOwner {
 public:
  Texture(ImageTable& table, const Image& image, const Sampling& sampling, uint32_t handle = 0);
  Texture(ImageTable& table, const LinearTexels& texels, const Sampling& sampling,
          uint32_t handle = 0);

  /// What the texture was created from, which a capture needs to save it.
  struct Origin {
    Sampling sampling;
    /// The storage of the image that it views. If that is null, the rest describes linear texels.
    const vulkan::Image* image = nullptr;
    /// The address of the texels, as a pointer of this process's kernels.
    uint64_t start = 0;
    TexelFormat format{};
    Extent extent{};
    uint32_t pitch = 0;
  };

  [[nodiscard]] const Origin& origin() const { return origin_; }
  /// Whether kernels must be translated with `TranslationOptions::hasFullTextures` to read this
  /// texture correctly.
  [[nodiscard]] bool needsFullReads() const { return needsFullReads_; }

 private:
  Origin origin_;
  bool needsFullReads_ = false;
};

}  // namespace ptxvk::runtime
