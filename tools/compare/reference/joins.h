#pragma once

#include <vector>

#include "translator/ptx/ir/module.h"

namespace ptxvk::reference {

inline constexpr ir::BlockId kNoJoin = UINT32_MAX;

/// For each block, the one where lanes that part at its end meet again: its post-dominator. A lane
/// that leaves for good keeps no others apart, so a branch that only ends the thread does not
/// count.
///
/// The translator's own analysis is not used, so that a fault in it shows as a difference.
std::vector<ir::BlockId> joinsOf(const ir::Function& function);

}  // namespace ptxvk::reference
