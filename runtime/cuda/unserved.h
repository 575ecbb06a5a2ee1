#pragma once

#include <cstdint>

#include "runtime/cuda/driver_api.h"

namespace ptxvk::cuda {

/// Logs that the function is not implemented, and returns this library's code for `NotSupported`.
int refuse(const char* function);

/// A placeholder with the total size of a function's arguments. On 32-bit Windows, even a stub has
/// to remove the right number of bytes from the stack.
template <int Count>
struct Words {
  uint32_t words[Count];
};

}  // namespace ptxvk::cuda

// `cmake/exports.cmake` uses this macro to define a stub for each function that a library does not
// implement.
#define PTXVK_UNSERVED(name, ...) \
  extern "C" int CUDAAPI name(__VA_ARGS__) { return ptxvk::cuda::refuse(#name); }
