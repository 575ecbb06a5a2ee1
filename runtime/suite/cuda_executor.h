#pragma once

#include "runtime/suite/executor.h"

namespace ptxvk::runtime::suite {

/// Runs 64-bit PTX as it is on NVIDIA's first GPU. The driver is opened now, and never linked.
/// Throws `InputError` if there is none.
std::unique_ptr<Executor> makeCudaExecutor();

}  // namespace ptxvk::runtime::suite
