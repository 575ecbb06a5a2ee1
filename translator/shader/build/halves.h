#pragma once

#include "translator/shader/build/families.h"

// f16, bf16 and their pairs, as the 16 bits of each lane in a word.
namespace ptxvk::shader {

inline size_t laneCount(ir::Type type) { return ir::isPair(type) ? 2 : 1; }

/// The bits of one lane of a value of `type`.
Value laneBits(Value bits, ir::Type type, size_t lane);

/// One lane of a half operand, flushed if the instruction says `.ftz`.
Value readHalf(const Operands& in, size_t index, size_t lane);

}  // namespace ptxvk::shader
