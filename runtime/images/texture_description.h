#pragma once

#include <array>
#include <cstdint>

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
};

/// The numbers are those that `txq` reports.
enum class AddressMode : uint8_t { Wrap = 0, Mirror = 1, Clamp = 2, Border = 4 };

struct Sampling {
  bool filtersLinearly = false;
  std::array<AddressMode, 3> addressModes{AddressMode::Clamp, AddressMode::Clamp,
                                          AddressMode::Clamp};
  bool hasNormalizedCoordinates = false;
  /// 8- and 16-bit integers are read as floats from 0 or -1 to 1.
  bool readsNormalized = false;
};

}  // namespace ptxvk::runtime
