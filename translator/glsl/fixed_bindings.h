#pragma once

#include "translator/glsl/library.h"
#include "translator/shader/ir/module.h"

namespace ptxvk::glsl {

/// Adds a shader's fixed bindings to the manifest, and returns what takes the place of the support
/// functions that index descriptor arrays. An access first says which binding it means with
/// `ptxBind`.
Replacements declareFixedBindings(const shader::Module& module, const Target& target,
                                  Manifest& manifest);

}  // namespace ptxvk::glsl
