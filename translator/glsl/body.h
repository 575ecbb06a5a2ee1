#pragma once

namespace ptxvk::glsl {

class FunctionWriter;

/// Structurizes a function's blocks and writes them as GLSL statements.
void writeBody(FunctionWriter& function);

}  // namespace ptxvk::glsl
