#pragma once

#include "runtime/suite/node.h"
#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// Reads and checks one case of the suite at a path. Throws `InputError`.
Case readCase(const Node& node, const std::filesystem::path& suite, References references);

}  // namespace ptxvk::runtime::suite
