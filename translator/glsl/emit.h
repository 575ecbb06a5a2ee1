#pragma once

#include "translator/ptx/passes/lay_out_memory.h"
#include "translator/translate.h"

namespace ptxvk::glsl {

/// Prints a lowered kernel as a compute shader. The result is void if it adds to `diagnostics`.
///
/// Needs: every pass of the pipeline in `translate.cpp`.
TranslatedKernel emit(const ir::Module& module, const passes::MemorySizes& sizes,
                      const Target& target, TranslationOptions options, Diagnostics& diagnostics);

}  // namespace ptxvk::glsl
