#pragma once

#include "runtime/suite/executor.h"

namespace ptxvk::runtime::suite {

/// Runs PTX on NVIDIA's first GPU: 64-bit as it is, and 32-bit widened onto a pool. The driver is
/// opened now, and never linked.
/// Throws `InputError` if there is none.
std::unique_ptr<Executor> makeCudaExecutor(uint64_t poolBytes);

}  // namespace ptxvk::runtime::suite
