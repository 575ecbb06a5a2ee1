#pragma once

#include "runtime/cuda/driver/call.h"

namespace ptxvk::cuda {

inline constexpr Handle kPrimary{0x100};

/// Makes it if it does not exist, and takes no reference otherwise.
void activatePrimaryContext(Call& call);

}  // namespace ptxvk::cuda
