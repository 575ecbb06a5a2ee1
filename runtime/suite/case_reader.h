#pragma once

#include <set>

#include "runtime/suite/node.h"
#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// Reads and checks one case of the suite at a path. Throws `InputError`. `packedFiles` hold
/// several pieces of data, so one may be taken from the start of a longer file.
Case readCase(const Node& node, const std::filesystem::path& suite, References references,
              const std::set<std::string>& packedFiles);

}  // namespace ptxvk::runtime::suite
