#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime {

struct TexelFormat {
  /// The type of each channel: an integer of up to 32 bits, f16 or f32.
  ir::Type type = ir::Type::F32;
  /// The number of channels: 1, 2 or 4.
  uint32_t channels = 1;

  [[nodiscard]] uint32_t bytes() const { return ir::sizeOf(type) * channels; }
};

struct Extent {
  /// Width, height and depth. Those past `dimensions` are 1.
  std::array<uint32_t, 3> size{1, 1, 1};
  uint32_t dimensions = 1;
  /// The number of layers, or 0 if the image is not layered. Each layer of a cube has six faces.
  uint32_t layers = 0;
  bool isCube = false;
  uint32_t levels = 1;

  [[nodiscard]] bool hasSlices() const { return layers != 0 || isCube; }
  [[nodiscard]] uint32_t facesPerLayer() const { return isCube ? 6 : 1; }
  /// The width, height and depth of a mipmap level. For a layered image or a cube, the depth is the
  /// number of 2D slices, which is the number of layers times the faces in each.
  [[nodiscard]] std::array<uint32_t, 3> sizeOfLevel(uint32_t level) const;
  /// The number of texels in all earlier levels. That is where this level starts when the image is
  /// stored in a buffer or a file.
  [[nodiscard]] uint64_t texelsBefore(uint32_t level) const;
  [[nodiscard]] uint64_t texels() const { return texelsBefore(levels); }
  /// The number of levels that it takes to halve the image down to one texel.
  [[nodiscard]] uint32_t mostLevels() const;
  /// Throws `KernelError` if this combination of sizes, layers and levels is not allowed.
  void check() const;
};

/// The numbers are those that `txq` reports.
enum class AddressMode : uint8_t { Wrap = 0, Mirror = 1, Clamp = 2, Border = 4 };

/// The part of an image that a texture reads. A count of 0 means all the levels or layers from the
/// first one on.
struct ImageView {
  /// A different format to read the texels in. It must have the same size as the image's.
  std::optional<TexelFormat> format{};
  uint32_t firstLevel = 0;
  uint32_t levels = 0;
  uint32_t firstLayer = 0;
  uint32_t layers = 0;

  /// These return the format and the extent that the texture sees. They throw `KernelError` if the
  /// view does not fit the image.
  [[nodiscard]] TexelFormat of(TexelFormat whole) const;
  [[nodiscard]] Extent of(const Extent& whole) const;
};

/// A level number that is higher than any image can have.
inline constexpr float kPastAllLevels = 32;

struct Sampling {
  bool filtersLinearly = false;
  std::array<AddressMode, 3> addressModes{AddressMode::Clamp, AddressMode::Clamp,
                                          AddressMode::Clamp};
  bool hasNormalizedCoordinates = false;
  /// 8- and 16-bit integers are read as floats from 0 or -1 to 1.
  bool readsNormalized = false;
  /// This applies only to unsigned 8-bit texels with `readsNormalized`. Alpha stays linear.
  bool isSrgb = false;
  /// Linear filtering crosses the edges of a cube, and address modes do not apply to it.
  bool isSeamless = false;
  bool blendsLevels = false;
  float levelBias = 0;
  float lowestLevel = 0;
  float highestLevel = kPastAllLevels;
  /// The border colour, as the bits that a read outside the image returns.
  std::array<uint32_t, 4> border{};
  ImageView view{};

  /// Encodes the filter, the address modes and the kind of coordinates as the value of a
  /// `.samplerref`.
  [[nodiscard]] uint64_t asSeparateSampler() const;
};

}  // namespace ptxvk::runtime
