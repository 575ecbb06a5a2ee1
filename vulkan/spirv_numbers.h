#pragma once

#include <cstddef>
#include <cstdint>

// Numbers from the SPIR-V specification.

namespace ptxvk::vulkan {

inline constexpr size_t kHeaderWords = 5;
/// The header's word that is above every id.
inline constexpr size_t kIdBound = 3;

/// The low half of an instruction's first word. The high half is its length in words.
enum Opcode : uint32_t {
  kOpName = 5,
  kOpExtInst = 12,
  kOpExecutionMode = 16,
  kOpTypeVoid = 19,
  kOpTypeInt = 21,
  kOpLoad = 61,
  kOpDecorate = 71,
  kOpConvertFToU = 109,
  kOpConvertUToF = 112,
  kOpUConvert = 113,
  kOpFConvert = 115,
  kOpFNegate = 127,
  kOpIAdd = 128,
  kOpFAdd = 129,
  kOpFSub = 131,
  kOpIMul = 132,
  kOpFMul = 133,
  kOpFDiv = 136,
  kOpUMod = 137,
  kOpVectorTimesScalar = 142,
  kOpShiftRightLogical = 194,
  kOpShiftRightArithmetic = 195,
  kOpShiftLeftLogical = 196,
  kOpBitwiseOr = 197,
  kOpBitwiseXor = 198,
  kOpBitwiseAnd = 199,
};

}  // namespace ptxvk::vulkan
