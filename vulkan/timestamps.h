#pragma once

#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// Slots that record when the device passes a point in its queue.
class Timestamps {
 public:
  /// Throws if the device keeps no time.
  Timestamps(Queue& queue, uint32_t count);

  /// Once all earlier commands have finished.
  void record(uint32_t slot);
  /// The device must have passed it.
  [[nodiscard]] double seconds(uint32_t slot) const;

 private:
  Queue& queue_;
  OwnedQueryPool pool_;
};

}  // namespace ptxvk::vulkan
