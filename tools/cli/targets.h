#pragma once

#include <string>

#include "translator/target/target.h"

namespace ptxvk::cli {

/// A profile, or else the default device in a file that `ptxvk devices --json` wrote. Throws
/// `InputError`.
Target targetNamed(const std::string& name);

}  // namespace ptxvk::cli
