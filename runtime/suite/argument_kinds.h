#pragma once

#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// Throws `InputError` if a launch gives a float for an integer parameter, or the reverse. A module
/// that cannot be used is left for its case to report.
void checkArgumentKinds(const std::vector<Case>& cases);

}  // namespace ptxvk::runtime::suite
