#pragma once

#include <vector>

#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {

/// For each block, the registers whose values on entry may still be read, in ascending order.
std::vector<std::vector<ir::RegisterId>> liveOnEntry(const ir::Function& function);

}  // namespace ptxvk::analysis
