#pragma once

#include "runtime/cuda/cudart/call.h"

namespace ptxvk::cuda::cudart {

struct ArrayInfo {
  Channels channels;
  /// An axis that the array lacks is 0.
  Size3 size;
  unsigned flags;

  [[nodiscard]] size_t texelBytes() const {
    return static_cast<size_t>(channels.x + channels.y + channels.z + channels.w) / 8;
  }
};

ArrayInfo infoOfArray(Handle array);

}  // namespace ptxvk::cuda::cudart
