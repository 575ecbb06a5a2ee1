#pragma once

#include "translator/ptx/ir/types.h"
#include "translator/shader/ir/builder.h"

// How the support library in `shaders/` names what it has for floats.
namespace ptxvk::shader {

/// The function for one float type: `ptxFlush` gives `ptxFlushF32` or `ptxFlushF64`.
std::string_view functionFor(std::string_view stem, Type type);
/// Calls that for the first operand's type, which is also that of the result.
Value callFor(std::string_view stem, const Values& operands);

/// The library's constants for a rounding, and for the format of a type or of one lane of a pair.
Value roundingOf(Builder& out, Flags flags);
Value formatOf(Builder& out, ir::Type type);

/// The bits of a float of any format as a `Real`, and a `Real` rounded to the bits of a format.
Value unpackReal(Value bits, ir::Type format);
Value packReal(Value real, ir::Type format, Flags rounding);

/// The bits of one of two lanes of `width` bits, and the reverse. No lane has a bit set above it.
Value laneOf(Value pair, size_t lane, uint32_t width = 16);
Value joinLanes(const Values& lanes, uint32_t width = 16);

}  // namespace ptxvk::shader
