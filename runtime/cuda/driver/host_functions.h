#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "vulkan/gate.h"

namespace ptxvk::cuda {

/// Runs a program's functions in their places in the queue, on a thread that never needs the
/// driver's lock.
class HostFunctions {
 public:
  explicit HostFunctions(vulkan::Queue& queue);
  /// Runs those that are left.
  ~HostFunctions();

  /// It runs after the commands so far, and before any later one.
  void add(std::function<void()> function);

  /// Whether the caller is such a function.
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
