#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Turns `Reduce` into subgroup arithmetic where that covers the same lanes. Any other, and every
/// `Match`, becomes a loop of shuffles. Where warps are folded, `ShuffleAmong` becomes a shuffle
/// and a test.
void lowerReductions(Module& module, const Target& target);

}  // namespace ptxvk::shader
