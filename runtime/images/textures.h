#pragma once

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

  ImageTable& table_;
  std::shared_ptr<ImageTable::Entry> entry_;
};

/// A CUDA array. Its handle is its surface's.
class Image : public HandleOwner {
 public:
  Image(ImageTable& table, TexelFormat format, Extent extent, uint32_t handle = 0);

  [[nodiscard]] TexelFormat format() const { return format_; }
  [[nodiscard]] Extent extent() const { return extent_; }
  [[nodiscard]] vulkan::Image& storage() const { return *entry_->image; }

  void write(std::span<const uint8_t> texels) const { storage().write(storage().whole(), texels); }
  /// Waits.
  [[nodiscard]] Bytes read() const { return storage().read(storage().whole()); }

 private:
  friend class Texture;

  TexelFormat format_;
  Extent extent_;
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
    /// The handle of the image that it views. If that is 0, the rest describes linear texels.
    uint64_t image = 0;
    /// As a kernel of this process would point to them.
    uint64_t start = 0;
    TexelFormat format{};
    Extent extent{};
    uint32_t pitch = 0;
  };

  [[nodiscard]] const Origin& origin() const { return origin_; }

 private:
  Origin origin_;
};

}  // namespace ptxvk::runtime
