#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Maps ballots, shuffles and barriers to the target's subgroups, which may be narrower or wider
/// than a warp.
///
/// Needs: `maskControlFlow`.
void lowerWarps(Module& module, const Target& target, const TranslationOptions& options);

}  // namespace ptxvk::shader
