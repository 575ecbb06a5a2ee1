#pragma once

#include "translator/glsl/thread.h"

// f16, bf16 and their pairs, as the 16 bits of each lane in a `uint`.
namespace ptxvk::glsl {

/// The support library's `PtxFormat` for a float type, or for one lane of a pair.
std::string formatOf(ir::Type type);

inline size_t laneCount(ir::Type type) { return ir::isPair(type) ? 2 : 1; }

/// Whether the device's own f16 arithmetic gives the bits that the math mode promises.
bool computesHalves(const Thread& thread);

/// The bits of one lane of a value of `type`.
std::string laneBits(const std::string& bits, ir::Type type, size_t lane);

/// One lane of a half operand, flushed if the instruction says `.ftz`.
std::string readHalf(Thread& thread, size_t index, size_t lane);

/// Joins one or two lanes of `width` bits, each with no bit set above them.
std::string joinLanes(const std::vector<std::string>& lanes, uint32_t width = 16);

}  // namespace ptxvk::glsl
