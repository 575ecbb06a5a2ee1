#include "runtime/cuda/driver/state.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runtime/cuda/log.h"

#ifdef _WIN32
#include <windows.h>
extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();
#else
#include <pthread.h>
#include <unistd.h>
#endif

namespace ptxvk::cuda {

void Gpu::runOnHost(std::function<void()> function) {
  if (!hostFunctions) hostFunctions.emplace(runtime.queue());
  hostFunctions->add([function = std::move(function), copies = mirrors]() mutable {
    copies.reconcile();
    function();
    copies.reconcile();
  });
  hostFunctionMark = runtime.queue().mark();
}

Driver& Driver::get() {
  static Driver& driver = *new Driver;
  return driver;
}

void Driver::start() {
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] { get().isForked_ = true; });
#endif
  if (settings->capture.folder.empty()) return;
  recorder.emplace(settings->capture);
  std::atexit([] {
    if (!get().isForked_) get().recorder->reportIfEmpty();
  });
}

void Driver::logProfile() {
  if (runtime::Profile* profile = gpu ? gpu->runtime.profile() : nullptr)
    logProblem("profile\n" + profile->report());
}

void Driver::logProfileIfDue() {
  constexpr std::chrono::seconds kPeriod(30);
  if (gpu->runtime.profile() == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - profileLogged_ < kPeriod) return;
  profileLogged_ = now;
  logProfile();
}

void Driver::flushSoon() {
  if (isFlushDue_) return;
  if (!hasFlusher_) std::thread([this] { runFlusher(); }).detach();
  hasFlusher_ = isFlushDue_ = true;
  hasWork_.notify_one();
}

// The background thread that submits recorded work. It is needed because a program may poll pinned
// memory for a kernel's result, and make no further call that would submit the kernel.
void Driver::runFlusher() {
  // The delay lets a burst of calls share one submission. It grows if the program submits its own
  // work by waiting for it, because this thread would then only slow the program down.
  constexpr std::chrono::microseconds kShortestDelay(100);
  constexpr std::chrono::microseconds kLongestDelay(1600);
  std::chrono::microseconds delay = kShortestDelay;
  // The copies of registered memory are also updated while kernels run. After each update, the
  // thread sleeps this many times as long as the update took.
  constexpr int kIdleShare = 10;
  std::chrono::steady_clock::duration lastTurn{};
  std::unique_lock lock(mutex);
  while (true) {
    hasWork_.wait(lock, [&] { return isFlushDue_; });
    const uint64_t due = gpu ? gpu->runtime.queue().mark() : 0;
    lock.unlock();
    std::this_thread::sleep_for(delay + kIdleShare * std::exchange(lastTurn, {}));
    lock.lock();
    isFlushDue_ = false;
    try {
      if (!gpu || hasExited_) continue;
      vulkan::Queue& queue = gpu->runtime.queue();
      const bool isLeftWaiting = queue.hasUnsubmitted() && queue.mark() <= due;
      delay = isLeftWaiting ? kShortestDelay : std::min(2 * delay, kLongestDelay);
      queue.flush();
      if (gpu->mirrors.all.empty()) continue;
      const auto start = std::chrono::steady_clock::now();
      isFlushDue_ = queue.progress() < queue.mark();
      if (gpu->mirrors.reconcile() && isFlushDue_)
        lastTurn = std::chrono::steady_clock::now() - start;
    } catch (...) {
      resultOfException("submitting work");
    }
  }
}

void Driver::finishAtExit() noexcept {
  try {
    // This gives the last kernels time to print. The wait must be limited, because a kernel that
    // the program has given up on may never end.
    constexpr std::chrono::seconds kPatience(2);
    const std::lock_guard lock(mutex);
    if (!gpu || hasExited_ || HostFunctions::isCaller()) return;
    // Stop the compiling threads first, because they use static objects that are about to be
    // destroyed.
    gpu->runtime.workers().stop();
    if (gpu->runtime.finishesWithin(kPatience)) {
      gpu->runtime.finishWork();
    } else {
      hasExited_ = true;
    }
    logProfile();
  } catch (...) {
    resultOfException("exit");
  }
}

#ifdef _WIN32

// Windows ends the other threads before it runs a DLL's destructors, so nothing can be finished.
// Until then, the DLL must stay loaded for its own threads.
void Driver::watchForExit() {
  static HMODULE self = nullptr;
  if (self != nullptr) return;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const char*>(&self), &self);
}

bool Driver::isExiting() const { return RtlDllShutdownInProgress() != 0; }

#else

void Driver::watchForExit() {
  static const pid_t kProcess = getpid();
  [[maybe_unused]] static const int kIsRegistered = std::atexit([] {
    if (getpid() == kProcess) get().finishAtExit();
    get().hasExited_ = true;
  });
  watchThreadForExit();
}

// The shader compilers create static objects that are destroyed before the `atexit` handler above
// runs. The main thread's thread-local objects are destroyed earlier still, so one of those
// finishes the work.
void Driver::watchThreadForExit() {
  struct Early {
    ~Early() {
      if (gettid() == getpid() && !get().isForked_) get().finishAtExit();
    }
  };
  thread_local const Early early;
}

// The main thread may exit without having made a call itself.
[[gnu::constructor]] static void watchLoadingThread() { Driver::watchThreadForExit(); }

bool Driver::isExiting() const { return hasExited_; }

#endif

}  // namespace ptxvk::cuda
