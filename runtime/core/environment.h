#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "translator/target/target.h"

namespace ptxvk::runtime {

/// Empty if it is not set.
std::string inEnvironment(const char* name);

/// Bytes, or a size such as `512MiB`. Throws `InputError` for anything else.
std::optional<uint64_t> sizeInEnvironment(const char* name);

/// The mode that `PTXVK_MATH` names. Throws `InputError` if it names none.
MathMode mathModeInEnvironment();

}  // namespace ptxvk::runtime
