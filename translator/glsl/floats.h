#pragma once

#include "translator/glsl/thread.h"

// What the emitters of float instructions share.
namespace ptxvk::glsl {

/// The name of a support function for one float type: `ptxFlush` gives `ptxFlushF32`.
std::string helperFor(std::string_view stem, ir::Type type);

/// Hides a value from the driver's optimiser.
std::string opaque(const std::string& value, ir::Type type);

std::string isNan(const Thread& thread, const std::string& value, ir::Type type);

/// Whether the code must keep this instruction's subnormals of `type` itself.
bool mustKeepSubnormals(const Thread& thread, ir::Type type);

/// Applies `.ftz` to a value of `type`, where the math mode asks for that.
std::string flushed(const Thread& thread, std::string value, ir::Type type);

/// Reads a float operand, flushed.
std::string readFloat(Thread& thread, size_t index);

/// Writes the float result, flushed and saturated as the modifiers say.
void writeFloat(Thread& thread, std::string value);

/// The support library's constant for the rounding modifier.
std::string roundingOf(const Thread& thread);
bool roundsToNearest(const Thread& thread);

}  // namespace ptxvk::glsl
