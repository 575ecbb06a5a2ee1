#pragma once

#include "translator/ptx/passes/lay_out_memory.h"
#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Structurizes a kernel and says what each of its instructions means. Every register becomes a
/// variable. Of the target, only the sizes of warps and subgroups count. The result views `ptx`.
/// Ignore it if this adds to `diagnostics`.
///
/// Needs: every PTX pass of `translate.cpp`.
/// Leaves: a loop that `maskControlFlow` must handle has one `BreakIf`, at its end.
Module build(const ir::Module& ptx, const passes::MemorySizes& sizes, const Target& target,
             const TranslationOptions& options, Diagnostics& diagnostics);

}  // namespace ptxvk::shader
