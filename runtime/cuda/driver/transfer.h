#pragma once

#include "runtime/cuda/driver/call.h"

namespace ptxvk::cuda {

/// The stream of an asynchronous call, or nothing for a synchronous one. A synchronous call uses
/// the default stream, and waits if the host can see the memory involved.
using Ordering = std::optional<Handle>;

/// Carries out any kind of copy. A copy into ordinary host memory always waits for earlier work.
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
