#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "translator/ptx/ir/enum_set.h"

namespace ptxvk::ir {

// clang-format off
enum class Type : uint8_t {
  None, Pred,
  B8, B16, B32, B64,
  U8, U16, U32, U64,
  S8, S16, S32, S64,
  F16, BF16, F16x2, BF16x2, F32, F64,
  U16x2, S16x2, U4, S4, U2, S2, B1, TF32, E4M3, E5M2, E4M3x2, E5M2x2,
  TexRef, SurfRef, SamplerRef,
  Count
};
// clang-format on

using TypeSet = EnumSet<Type>;

/// `Packed` is for the types that only instructions name; registers hold them as bits.
enum class TypeKind : uint8_t { None, Predicate, Bits, Unsigned, Signed, Float, Packed, Opaque };

std::string_view nameOf(Type type);
std::optional<Type> typeNamed(std::string_view name);
TypeKind kindOf(Type type);
/// The width in bits. Opaque types are 64-bit handles.
uint32_t widthOf(Type type);
/// The bit, signed or unsigned type of a width.
Type integerType(TypeKind kind, uint32_t width);

/// The type of one lane of a pair such as f16x2. Any other type is its own lane.
Type laneOf(Type type);

inline uint32_t sizeOf(Type type) { return widthOf(type) / 8; }
inline bool isFloat(Type type) { return kindOf(type) == TypeKind::Float; }
inline bool isPair(Type type) { return laneOf(type) != type; }
inline bool isHalf(Type type) { return laneOf(type) == Type::F16 || laneOf(type) == Type::BF16; }
inline bool isSigned(Type type) { return kindOf(type) == TypeKind::Signed; }
inline bool isOpaque(Type type) { return kindOf(type) == TypeKind::Opaque; }

constexpr uint64_t lowBits(uint32_t width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}
constexpr int64_t signExtend(uint64_t bits, uint32_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}
constexpr uint64_t alignUp(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

}  // namespace ptxvk::ir
