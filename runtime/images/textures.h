#pragma once

#include <map>

#include "runtime/core/pool.h"
#include "runtime/images/image_table.h"

namespace ptxvk::runtime {

/// Something that a kernel reaches by handle. Destroying it needs no wait.
class HandleOwner {
 public:
  HandleOwner(const HandleOwner&) = delete;
  HandleOwner& operator=(const HandleOwner&) = delete;

  [[nodiscard]] uint64_t handle() const { return entry_->handle; }

 protected:
  /// A replay asks for the `handle` that was captured; 0 is for any.
  HandleOwner(ImageTable& table, uint32_t handle)
      : table_(table), entry_(std::make_shared<ImageTable::Entry>(table, handle)) {}
  ~HandleOwner();

  /// Gives the handle's own slot the raw texels of part of an image.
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

  /// That of a level's surface, which is made when first asked for and lasts as long as the image.
  /// A replay asks for the handle that was captured; 0 is for any.
  uint64_t handle(uint32_t level = 0, uint32_t wanted = 0) const;
  /// Those that have been made, by level.
  [[nodiscard]] std::map<uint32_t, uint32_t> surfaces() const;

  void write(std::span<const uint8_t> texels) const;
  /// Waits.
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

  /// What it was made from, for a capture.
  struct Origin {
    Sampling sampling;
    /// The storage of the image that it views. If that is null, the rest describes linear texels.
    const vulkan::Image* image = nullptr;
    /// As a kernel of this process would point to them.
    uint64_t start = 0;
    TexelFormat format{};
    Extent extent{};
    uint32_t pitch = 0;
  };

  [[nodiscard]] const Origin& origin() const { return origin_; }
  /// Whether kernels read it rightly only under `TranslationOptions::hasFullTextures`.
  [[nodiscard]] bool needsFullReads() const { return needsFullReads_; }

 private:
  Origin origin_;
  bool needsFullReads_ = false;
};

}  // namespace ptxvk::runtime
