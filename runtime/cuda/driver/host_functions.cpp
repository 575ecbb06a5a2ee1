#include "runtime/cuda/driver/host_functions.h"

#include "runtime/cuda/results.h"

namespace ptxvk::cuda {
namespace {

thread_local bool runsHostFunctions = false;

}  // namespace

HostFunctions::HostFunctions(vulkan::Queue& queue)
    : queue_(queue), gate_(queue), thread_([this] { run(); }) {}

HostFunctions::~HostFunctions() {
  {
    const std::lock_guard lock(mutex_);
    isClosing_ = true;
  }
  changed_.notify_one();
  thread_.join();
  // The gate's semaphore must outlive the waits for it.
  const vulkan::Device& device = queue_.device();
  device.table().vkDeviceWaitIdle(device.get());
}

bool HostFunctions::isCaller() { return runsHostFunctions; }

void HostFunctions::add(std::function<void()> function) {
  const uint64_t mark = queue_.mark();
  Task task{std::move(function), mark, gate_.close()};
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

void HostFunctions::run() {
  runsHostFunctions = true;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return isClosing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    try {
      queue_.waitFor(task.mark);
      task.function();
    } catch (...) {
      resultOfException("a host function");
    }
    try {
      gate_.open(task.ticket);
    } catch (...) {
      resultOfException("a host function");
    }
    lock.lock();
  }
}

}  // namespace ptxvk::cuda
