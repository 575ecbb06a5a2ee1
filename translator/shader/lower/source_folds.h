#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Where warps are folded, a bit for each fold that a shuffle in `fold` may read from. Those are
/// few if the source `lane` follows from the reader's own.
uint64_t sourceFolds(const Function& kernel, ValueId lane, uint32_t fold, const Target& target);

}  // namespace ptxvk::shader
