#pragma once

#include "translator/glsl/library.h"
#include "translator/glsl/usage.h"

namespace ptxvk::glsl {

/// Declares what a shader shares with its host and between its threads: workgroup size, push
/// constants, buffers, shared and local memory. Records the same in the manifest. `used` has the
/// identifiers of `usage` and those of the support functions that they lead to.
std::string declareInterface(const shader::Module& module, const Usage& usage,
                             const IdentifierSet& used, const Target& target, Manifest& manifest);

/// What a kernel with layered surfaces has in place of the support functions that reach a surface's
/// descriptor. Other kernels keep the shorter ones.
Replacements accessesToArrays(const Usage& usage);

}  // namespace ptxvk::glsl
