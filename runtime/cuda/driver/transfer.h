#pragma once

#include "runtime/cuda/driver/call.h"

namespace ptxvk::cuda {

/// The stream of an asynchronous call. A synchronous one has none: it works in the default stream,
/// and waits if the host can see the memory.
using Ordering = std::optional<Handle>;

/// Every copy is one of these. One into memory that is not pinned always waits.
void transfer(Call& call, const Copy3D& copy, Ordering ordering);

struct Fill {
  DevicePointer start;
  uint32_t value;
  uint32_t elementBytes;
  /// In elements.
  size_t width;
  size_t height = 1;
  size_t pitch = 0;
};

void fill(Call& call, const Fill& rows, Ordering ordering);

}  // namespace ptxvk::cuda
