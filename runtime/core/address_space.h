#pragma once

#include <cstdint>

namespace ptxvk::runtime {

/// How much more the process may map under `ulimit -v`. The largest number if it has no limit.
uint64_t unusedAddressSpace();

}  // namespace ptxvk::runtime
