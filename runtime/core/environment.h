#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "translator/target/target.h"

namespace ptxvk::runtime {

/// Returns the value of an environment variable, or an empty string if it is not set.
std::string inEnvironment(const char* name);

/// Reads a variable that holds a number of bytes, or a size such as `512MiB`. Returns nothing if it
/// is not set, and throws `InputError` if it holds anything else.
std::optional<uint64_t> sizeInEnvironment(const char* name);

/// Returns the mode that `PTXVK_MATH` names, or the standard one if it is not set. Throws
/// `InputError` for an unknown name.
MathMode mathModeInEnvironment();

}  // namespace ptxvk::runtime
