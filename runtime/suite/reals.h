#pragma once

#include "runtime/files/files.h"
#include "translator/ptx/ir/types.h"

// The numbers that f16, bf16, f32 and f64 hold. A double holds each of them exactly.
namespace ptxvk::runtime::suite {

double realValue(uint64_t bits, ir::Type type);
/// Rounds to the nearest value, with ties to even. Too large a number becomes infinite.
uint64_t roundedBits(double value, ir::Type type);
/// The distance between the type's values around a finite number: one ULP.
double spacingAt(double value, ir::Type type);

/// Whether the first is a float type of more precision and range than the float type `narrow`.
inline bool isWiderFloat(ir::Type type, ir::Type narrow) {
  return ir::isFloat(type) && ir::isFloat(narrow) && ir::widthOf(type) > ir::widthOf(narrow);
}
Bytes asDoubles(std::span<const uint8_t> elements, ir::Type type);

}  // namespace ptxvk::runtime::suite
