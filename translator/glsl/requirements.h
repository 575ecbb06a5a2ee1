#pragma once

#include "translator/glsl/library.h"
#include "translator/shader/ir/module.h"

namespace ptxvk::glsl {

/// The `#extension` lines and execution modes that the identifiers in `used`, and the manifest's
/// features so far, call for. Adds the features behind them to the manifest.
std::string declareRequirements(const shader::Module& module, const IdentifierSet& used,
                                const Target& target, Manifest& manifest);

}  // namespace ptxvk::glsl
