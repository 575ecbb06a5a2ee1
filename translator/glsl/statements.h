#pragma once

#include "translator/glsl/usage.h"

namespace ptxvk::ir {
struct LineTable;
}

namespace ptxvk::glsl {

/// Appends one function of a lowered shader. Where `lines` has the CUDA source's, comments cite
/// them.
void writeFunction(const shader::Module& module, size_t index, const Usage& usage,
                   const ir::LineTable* lines, std::string& text);

}  // namespace ptxvk::glsl
