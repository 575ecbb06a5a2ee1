#pragma once

#include "vulkan/compiler.h"

// With 16 lanes, lavapipe 26 overruns its stack when it joins two words into 64 bits. Its optimiser
// turns masks, shifts and conversions into such joins, unless it cannot see their operands.

namespace ptxvk::vulkan {

/// GLSL for before and after a shader that is to go through `hideWideBits`. It also mends
/// rounding to whole numbers, which at that width needs AVX-512 to get ties and -0 right.
extern const char* const kHidingPreamble;
extern const char* const kHidingGlobals;

/// Adds a zero that is only known at run time to the operands of those operations.
void hideWideBits(Spirv& spirv);

}  // namespace ptxvk::vulkan
