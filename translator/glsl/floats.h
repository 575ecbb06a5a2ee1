#pragma once

#include "translator/glsl/thread.h"

// What the emitters of float instructions share.
namespace ptxvk::glsl {

/// The name of a support function for one float type: `ptxFlush` gives `ptxFlushF32`.
std::string helperFor(std::string_view stem, ir::Type type);

/// Hides a value from the driver's optimiser.
std::string opaque(const std::string& value, ir::Type type);

std::string isNan(const Thread& thread, const std::string& value, ir::Type type);

/// A sum or product, rounded to nearest. In standard math, these alone treat subnormals as the
/// device does.
bool isPlainArithmetic(const Thread& thread);

/// Whether this instruction's subnormals of `type` count, plain arithmetic aside.
bool honoursSubnormals(const Thread& thread, ir::Type type);
/// The same, where the device would flush them.
bool mustKeepSubnormals(const Thread& thread, ir::Type type);
/// Whether the device's own instruction does all that its `.ftz` says.
bool flushesNatively(const Thread& thread);

/// Applies `.ftz` to a value of `type`, where the device would not.
std::string flushed(const Thread& thread, std::string value, ir::Type type);

/// Reads a float operand, flushed.
std::string readFloat(Thread& thread, size_t index);

/// Writes the float result, flushed and saturated as the modifiers say.
void writeFloat(Thread& thread, std::string value);

/// The support library's constant for the rounding modifier.
std::string roundingOf(const Thread& thread);
bool roundsToNearest(const Thread& thread);

}  // namespace ptxvk::glsl
