#pragma once

#include "translator/abi/manifest.h"
#include "translator/glsl/library.h"
#include "translator/glsl/shader.h"

namespace ptxvk::glsl {

/// Declares what a shader shares with its host and between its threads, as far as `used` names
/// it: workgroup size, push constants, shared and local memory. Records the same in the manifest.
std::string declareInterface(Shader& shader, const IdentifierSet& used, Manifest& manifest);

}  // namespace ptxvk::glsl
