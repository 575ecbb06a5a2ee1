#pragma once

#include <string>

namespace ptxvk::ir {

struct Module;

/// Prints a module as PTX that parses back to the same program. Scopes are flattened, so names
/// that shadowed each other get numbers. Debug directives are not kept.
std::string print(const Module& module);

}  // namespace ptxvk::ir
