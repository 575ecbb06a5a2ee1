#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime {

struct TexelFormat {
  /// An integer of up to 32 bits, f16 or f32.
  ir::Type type = ir::Type::F32;
  /// 1, 2 or 4.
  uint32_t channels = 1;

  [[nodiscard]] uint32_t bytes() const { return ir::sizeOf(type) * channels; }
};

struct Extent {
  /// Width, height and depth. Those past `dimensions` are 1.
  std::array<uint32_t, 3> size{1, 1, 1};
  uint32_t dimensions = 1;
  /// 0 unless it is layered. Each layer of a cube has six faces.
  uint32_t layers = 0;
  bool isCube = false;
  uint32_t levels = 1;

  [[nodiscard]] bool hasSlices() const { return layers != 0 || isCube; }
  [[nodiscard]] uint32_t facesPerLayer() const { return isCube ? 6 : 1; }
  /// Its depth counts the slices: the layers, or the faces of them all.
  [[nodiscard]] std::array<uint32_t, 3> sizeOfLevel(uint32_t level) const;
  /// Outside an image, its levels follow each other.
  [[nodiscard]] uint64_t texelsBefore(uint32_t level) const;
  [[nodiscard]] uint64_t texels() const { return texelsBefore(levels); }
  /// Down to one texel.
  [[nodiscard]] uint32_t mostLevels() const;
  /// Throws `KernelError` unless an image can be so.
  void check() const;
};

/// The numbers are those that `txq` reports.
enum class AddressMode : uint8_t { Wrap = 0, Mirror = 1, Clamp = 2, Border = 4 };

/// What a texture sees of an image. A count of 0 is for all the rest.
struct ImageView {
  /// Another of the same size.
  std::optional<TexelFormat> format{};
  uint32_t firstLevel = 0;
  uint32_t levels = 0;
  uint32_t firstLayer = 0;
  uint32_t layers = 0;

  /// These give what is seen. They throw `KernelError` if the view does not fit the image.
  [[nodiscard]] TexelFormat of(TexelFormat whole) const;
  [[nodiscard]] Extent of(const Extent& whole) const;
};

/// More than any image has.
inline constexpr float kPastAllLevels = 32;

struct Sampling {
  bool filtersLinearly = false;
  std::array<AddressMode, 3> addressModes{AddressMode::Clamp, AddressMode::Clamp,
                                          AddressMode::Clamp};
  bool hasNormalizedCoordinates = false;
  /// 8- and 16-bit integers are read as floats from 0 or -1 to 1.
  bool readsNormalized = false;
  /// Only for unsigned 8-bit texels that are read so. Alpha stays linear.
  bool isSrgb = false;
  /// Linear filtering crosses the edges of a cube, and address modes do not apply to it.
  bool isSeamless = false;
  bool blendsLevels = false;
  float levelBias = 0;
  float lowestLevel = 0;
  float highestLevel = kPastAllLevels;
  /// The bits that a read returns there.
  std::array<uint32_t, 4> border{};
  ImageView view{};

  /// What a `.samplerref` holds for the filter, the address modes and the coordinates.
  [[nodiscard]] uint64_t asSeparateSampler() const;
};

}  // namespace ptxvk::runtime
