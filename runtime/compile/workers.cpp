// The threads are detached. Windows does not let one end while a DLL is being unloaded, which is
// when some programs destroy their context.
#include "runtime/compile/workers.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace ptxvk::runtime {
namespace {

/// A driver's compiler can take hundreds of megabytes of a 32-bit address space.
constexpr unsigned kMostThreads = sizeof(void*) == 4 ? 2 : 8;

unsigned threadsFor(Workers::Need need) {
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  return std::min(kMostThreads, need == Workers::Need::Known ? cores : cores / 2);
}

}  // namespace

struct Workers::State {
  void run();
  /// Empty if there is none that one more thread may do.
  std::function<void()> take();

  std::mutex mutex;
  std::condition_variable finished;
  /// By need.
  std::array<std::deque<std::function<void()>>, 3> tasks;
  unsigned threadCount = 0;
  unsigned runningCount = 0;
  bool isStopped = false;
};

std::function<void()> Workers::State::take() {
  for (const Need need : {Need::Known, Need::Likely, Need::Possible}) {
    auto& waiting = tasks[static_cast<size_t>(need)];
    if (waiting.empty() || runningCount >= threadsFor(need)) continue;
    std::function<void()> task = std::move(waiting.front());
    waiting.pop_front();
    return task;
  }
  return {};
}

void Workers::State::run() {
  std::unique_lock lock(mutex);
  while (std::function<void()> task = take()) {
    ++runningCount;
    lock.unlock();
    try {
      task();
    } catch (const std::exception&) {
      // Whoever needs the result does the work again, and meets the same error.
    }
    task = nullptr;
    lock.lock();
    --runningCount;
    finished.notify_all();
  }
  --threadCount;
}

Workers::Workers() : state_(std::make_shared<State>()) {}

void Workers::add(Need need, std::function<void()> task) {
  const std::lock_guard lock(state_->mutex);
  if (state_->isStopped || threadsFor(need) == 0) return;
  state_->tasks[static_cast<size_t>(need)].push_back(std::move(task));
  if (state_->threadCount >= threadsFor(need)) return;
  std::thread([state = state_] { state->run(); }).detach();
  ++state_->threadCount;
}

void Workers::stop() {
  std::unique_lock lock(state_->mutex);
  state_->isStopped = true;
  state_->tasks = {};
  state_->finished.wait(lock, [&] { return state_->runningCount == 0; });
}

}  // namespace ptxvk::runtime
