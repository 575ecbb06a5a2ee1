#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "translator/ir/enum_set.h"

namespace ptxvk::ir {

// clang-format off
enum class Type : uint8_t {
  None, Pred,
  B8, B16, B32, B64,
  U8, U16, U32, U64,
  S8, S16, S32, S64,
  F16, BF16, F16x2, BF16x2, F32, F64,
  TexRef, SurfRef, SamplerRef,
  Count
};
// clang-format on

using TypeSet = EnumSet<Type>;

enum class TypeKind : uint8_t { None, Predicate, Bits, Unsigned, Signed, Float, Opaque };

std::string_view nameOf(Type type);
std::optional<Type> typeNamed(std::string_view name);
TypeKind kindOf(Type type);
/// The width in bits. Opaque types are 64-bit handles.
uint32_t widthOf(Type type);
/// The bit, signed or unsigned type of a width.
Type integerType(TypeKind kind, uint32_t width);

inline uint32_t sizeOf(Type type) { return widthOf(type) / 8; }
inline bool isFloat(Type type) { return kindOf(type) == TypeKind::Float; }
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
