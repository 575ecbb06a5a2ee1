#pragma once

#include "runtime/files/files.h"
#include "translator/ptx/ir/types.h"

// NumPy's .npy files.

namespace ptxvk::runtime::suite {

/// As in NumPy.
inline constexpr size_t kMostSides = 64;

struct NpyArray {
  ir::Type type;
  uint64_t count;
  /// Where its elements start.
  uint64_t offset;
  std::vector<uint64_t> shape{};
  bool isBigEndian = false;
  bool isInFortranOrder = false;
};

/// By its name.
bool isNpy(const std::filesystem::path& path);
/// By its first bytes. False if it cannot be read.
bool startsAsNpy(const std::filesystem::path& path);

/// Throws `InputError` unless it is an array of integers or floats.
NpyArray readNpyHeader(const std::filesystem::path& path);
/// Little-endian and in C order, however they were saved.
Bytes readNpyElements(const std::filesystem::path& path, const NpyArray& array);

/// NumPy has no bf16, so arrays hold those as u16.
inline ir::Type npyTypeOf(ir::Type type) { return type == ir::Type::BF16 ? ir::Type::U16 : type; }

/// A whole file.
Bytes toNpy(ir::Type type, const std::vector<uint64_t>& shape, std::span<const uint8_t> elements);

}  // namespace ptxvk::runtime::suite
