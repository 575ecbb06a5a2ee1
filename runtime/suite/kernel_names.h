#pragma once

#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// Replaces each C++ name in the launches, such as `skin<4>`, by the symbol of that kernel. Throws
/// `InputError` if one fits several. A name or a module that is not found is left for its case to
/// report.
void resolveKernelNames(std::vector<Case>& cases);

}  // namespace ptxvk::runtime::suite
