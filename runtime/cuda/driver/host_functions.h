#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "vulkan/gate.h"

namespace ptxvk::cuda {

/// Runs the program's host functions, each when the queue reaches the point where it was added.
/// They run on a separate thread, which never needs the driver's lock.
class HostFunctions {
 public:
  explicit HostFunctions(vulkan::Queue& queue);
  /// Runs the functions that are still queued.
  ~HostFunctions();

  /// Queues a function. It runs after all the commands so far, and before any later one.
  void add(std::function<void()> function);

  /// Whether the calling thread is the one that runs host functions.
  static bool isCaller();

 private:
  struct Task {
    std::function<void()> function;
    uint64_t mark;
    uint64_t ticket;
  };

  void run();

  vulkan::Queue& queue_;
  vulkan::Gate gate_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  bool isClosing_ = false;
  std::thread thread_;
};

}  // namespace ptxvk::cuda
