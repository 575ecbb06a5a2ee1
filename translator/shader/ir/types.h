#pragma once

#include <cstdint>

namespace ptxvk::shader {

/// `U8` and `U16` are only for memory. `Real` and `Format` are the support library's unpacked float
/// and its description of a float format.
enum class Scalar : uint8_t {
  Void,
  Bool,
  U8,
  U16,
  U32,
  S32,
  U64,
  S64,
  F16,
  F32,
  F64,
  Real,
  Format
};

/// A scalar, or a vector of up to four.
struct Type {
  Scalar scalar = Scalar::Void;
  uint8_t length = 1;

  friend constexpr bool operator==(Type, Type) = default;

  [[nodiscard]] constexpr Type element() const { return {scalar}; }
  [[nodiscard]] constexpr bool isInteger() const {
    return scalar >= Scalar::U8 && scalar <= Scalar::S64;
  }
  [[nodiscard]] constexpr bool isFloat() const {
    return scalar >= Scalar::F16 && scalar <= Scalar::F64;
  }
  [[nodiscard]] constexpr bool isSigned() const {
    return scalar == Scalar::S32 || scalar == Scalar::S64;
  }
  /// Of one element, in bits.
  [[nodiscard]] constexpr uint32_t width() const {
    constexpr uint32_t kWidths[] = {0, 1, 8, 16, 32, 32, 64, 64, 16, 32, 64, 0, 0};
    return kWidths[static_cast<uint8_t>(scalar)];
  }
  [[nodiscard]] constexpr bool isWide() const { return width() == 64; }
  [[nodiscard]] constexpr uint32_t bytes() const { return width() / 8 * length; }
};

inline constexpr Type kVoid{Scalar::Void}, kBool{Scalar::Bool};
inline constexpr Type kU32{Scalar::U32}, kS32{Scalar::S32}, kU64{Scalar::U64}, kS64{Scalar::S64};
inline constexpr Type kF16{Scalar::F16}, kF32{Scalar::F32}, kF64{Scalar::F64};
inline constexpr Type kReal{Scalar::Real}, kFormat{Scalar::Format};

constexpr Type vectorOf(Type element, uint64_t length) {
  return {element.scalar, static_cast<uint8_t>(length)};
}

/// The integer types that hold the bits of a scalar. Anything narrower is held in a word.
constexpr Type unsignedOf(Type type) { return type.isWide() ? kU64 : kU32; }
constexpr Type signedOf(Type type) { return type.isWide() ? kS64 : kS32; }

}  // namespace ptxvk::shader
