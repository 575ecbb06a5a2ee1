#pragma once

#include <cstdint>

namespace ptxvk::runtime {

/// Returns how many more bytes the process may map under `ulimit -v`, or `UINT64_MAX` if there is
/// no limit.
uint64_t unusedAddressSpace();

}  // namespace ptxvk::runtime
