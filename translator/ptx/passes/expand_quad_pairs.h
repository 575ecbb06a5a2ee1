#pragma once

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {

/// Whether it is an `mma.m8n8k4` of halves, in which each eight lanes have a product of their own.
bool multipliesInQuadPairs(const ir::Instruction& instruction);

/// Emits the shuffles and sums that such an instruction stands for.
void expandQuadPairs(const ir::Instruction& product, ir::Builder& builder);

}  // namespace ptxvk::passes
