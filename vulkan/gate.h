#pragma once

#include "vulkan/queue.h"

namespace ptxvk::vulkan {

/// Holds a queue's later commands back while the host does something.
class Gate {
 public:
  explicit Gate(Queue& queue);

  /// Submits the commands so far. Later ones wait until the returned ticket is passed to `open`.
  uint64_t close();
  /// Tickets must come in their order. Any thread may call this at any time.
  void open(uint64_t ticket) const;

 private:
  Queue& queue_;
  OwnedSemaphore opened_;
  uint64_t ticketCount_ = 0;
};

}  // namespace ptxvk::vulkan
