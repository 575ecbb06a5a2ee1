#pragma once

#include "tools/development/random/writer.h"

// The statements that have no others inside them.
namespace ptxvk::random {

Statement integerStatement(Writer& writer);
/// `type` is f16, bf16, f32 or f64.
Statement floatStatement(Writer& writer, ir::Type type);

/// Only the kernel itself reaches the thread's global and shared slices by name.
Statement memoryStatement(Writer& writer, bool isInKernel);
/// Sets a generic pointer, `%q0` or `%q1`, to one of the thread's slices.
Statement pointerStatement(Writer& writer, bool isInKernel);

/// `members` is the mask of the lanes that execute it. If `isWhole`, those are all 32.
Statement warpStatement(Writer& writer, const std::string& members, bool isWhole);
/// A vote of `members`, as the architecture spells it.
std::string ballot(const Writer& writer, const std::string& result, const std::string& predicate,
                   const std::string& members);
/// Every thread of the block that has not exited must execute it.
Statement barrierStatement(Writer& writer, uint32_t threads, bool isInKernel);

/// These are for the kernel itself. `label` starts the names of their labels.
Statement lockStatement(Writer& writer, const std::string& label);
/// Every thread of the block must execute it.
Statement flagStatement(Writer& writer, uint32_t threads, const std::string& label);
/// A pattern for operations of one kind, at which `members` meet wherever they are.
std::string meetingPattern(Writer& writer, const std::string& members, bool isWhole);

}  // namespace ptxvk::random
