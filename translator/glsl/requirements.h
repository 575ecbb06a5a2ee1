#pragma once

#include "translator/abi/manifest.h"
#include "translator/glsl/library.h"
#include "translator/glsl/shader.h"

namespace ptxvk::glsl {

/// The `#extension` lines and execution modes that the identifiers in `used` call for. Adds the
/// features behind them to the manifest, and reports those that the target lacks.
std::string declareRequirements(Shader& shader, const IdentifierSet& used, Manifest& manifest);

}  // namespace ptxvk::glsl
