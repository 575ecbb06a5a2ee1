#pragma once

#include <cstdint>

#include "runtime/cuda/driver_api.h"

namespace ptxvk::cuda {

/// Logs the name, and returns the library's number for `NotSupported`.
int refuse(const char* function);

/// Stands for all of a function's arguments, which on 32-bit Windows it must take off the stack.
template <int Count>
struct Words {
  uint32_t words[Count];
};

}  // namespace ptxvk::cuda

// `cmake/exports.cmake` writes one of these for each function that a library does not serve.
#define PTXVK_UNSERVED(name, ...) \
  extern "C" int CUDAAPI name(__VA_ARGS__) { return ptxvk::cuda::refuse(#name); }
