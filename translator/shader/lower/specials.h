#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Computes PTX's special registers and its clock from Vulkan's built-ins. Where warps are folded,
/// thread `k * subgroupSize + l` of a warp is the k-th of invocation `l`.
///
/// Needs: `lowerAddresses`.
/// Leaves: only the kernel has a `FoldIndex`. It passes that to the functions that it calls.
void lowerSpecials(Module& module, const Target& target, const TranslationOptions& options);

}  // namespace ptxvk::shader
