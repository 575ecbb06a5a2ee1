#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Whether shared memory must go to a buffer instead: it is too large for the target, or has
/// accesses that the target's own cannot serve.
bool mustSpillShared(const Module& module, const Target& target);

/// Rewrites each load, store and atomic as those that the target has: wide ones become words, and
/// narrow stores and missing atomics become loops of compare-and-swap.
///
/// Leaves: float sums for `lowerFloats`.
void legalizeAccesses(Module& module, const Target& target, const TranslationOptions& options,
                      Diagnostics& diagnostics);

}  // namespace ptxvk::shader
