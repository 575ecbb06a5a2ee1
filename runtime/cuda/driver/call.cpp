#include "runtime/cuda/driver/call.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "runtime/core/error.h"
#include "runtime/cuda/log.h"
#include "runtime/cuda/unserved.h"
#include "translator/demangle.h"

namespace ptxvk::cuda {
namespace {

/// The handles up to this one all mean a default stream: null, the legacy one and the per-thread
/// one.
constexpr Handle kLastDefaultStream{2};

Result resultOf(Fault fault) {
  switch (fault) {
    case Fault::Assertion: return Result::Assert;
    case Fault::StrayPointer:
    case Fault::SurfaceOutOfRange: return Result::IllegalAddress;
    default: return Result::LaunchFailed;
  }
}

constexpr std::chrono::nanoseconds kLongCompile = std::chrono::seconds(1);

void logLongCompile(const std::string& kernel) {
  logDetail(
      fmt::format("the program has waited over a second for '{}' to compile; later runs find "
                  "it in the cache",
                  readableName(kernel)));
}

}  // namespace

/// Releases the driver's lock for as long as it lives, but keeps other threads from closing the
/// device.
class Call::Unlocked {
 public:
  Unlocked(Call& call, bool isCompiling) : call_(call), compilers_(isCompiling ? 1 : 0) {
    ++call.driver.waiterCount;
    call.driver.compilerCount += compilers_;
    call.lock_.unlock();
  }
  ~Unlocked() {
    call_.lock_.lock();
    --call_.driver.waiterCount;
    call_.driver.compilerCount -= compilers_;
    call_.driver.waiterLeft.notify_all();
  }

 private:
  Call& call_;
  unsigned compilers_;
};

int refuse(const char* function) {
  try {
    throw Failure{Result::NotSupported, "this function is not supported"};
  } catch (...) {
    return static_cast<int>(resultOfException(function));
  }
}

ContextStack& ContextStack::get() {
  thread_local ContextStack stack{};
  return stack;
}

void ContextStack::push(Handle context) {
  require(size < handles.size(), "too many contexts are pushed", Result::OutOfMemory);
  handles[size++] = context;
}

Call::Call() : driver(Driver::get()) {
  if (driver.isExiting()) throw Failure{Result::Deinitialized};
  require(!driver.isForked(), "the child of a fork cannot use CUDA", Result::NotInitialized);
  require(!HostFunctions::isCaller(), "a host function may not call CUDA", Result::NotPermitted);
  lock_ = std::unique_lock(driver.mutex);
}

Result Call::run(const char* function, void (*body)(const void*, Call&),
                 const void* closure) noexcept {
  try {
    try {
      Call call;
      body(closure, call);
      call.markStream();
      Driver& driver = call.driver;
      const bool hasMirrors = call.touchesMemory_ && driver.gpu && driver.gpu->mirrors.reconcile();
      if (hasMirrors || (driver.gpu && driver.gpu->runtime.queue().hasUnsubmitted())) {
        driver.watchForExit();
        driver.flushSoon();
      }
      return call.result_;
    } catch (const runtime::PoolError&) {
      throw Failure{Result::OutOfMemory, "the pool is full; raise PTXVK_POOL_SIZE"};
    } catch (const vulkan::OutOfMemory& error) {
      throw Failure{Result::OutOfMemory, error.what()};
    } catch (const runtime::KernelError& error) {
      logProblem(std::string(function) + ": " + error.what());
      return Result::InvalidValue;
    }
  } catch (...) {
    return resultOfException(function);
  }
}

const Settings& Call::settings() const {
  require(driver.settings.has_value(), "cuInit has not succeeded", Result::NotInitialized);
  return *driver.settings;
}

void Call::checkDevice(int device) const {
  static_cast<void>(settings());
  require(device == 0, "there is only device 0", Result::InvalidDevice);
}

Context& Call::context(Handle handle) {
  static_cast<void>(settings());
  const Handle wanted = handle == Handle{} ? stack_.top() : handle;
  require(wanted != Handle{}, "no context is current", Result::InvalidContext);
  const auto found = driver.contexts.find(wanted);
  require(found != driver.contexts.end(), "the context has been destroyed",
          handle == Handle{} ? Result::ContextDestroyed : Result::InvalidContext);
  return found->second;
}

Context& Call::healthyContext() {
  Context& current = context();
  if (current.fault != Result::Success) throw Failure{current.fault};
  return current;
}

Gpu& Call::gpu() {
  healthyContext();
  return *driver.gpu;
}

Handle Call::add(std::unique_ptr<Object> object) {
  object->owner = stack_.top();
  return gpu().objects.emplace(driver.newHandle(), std::move(object)).first->first;
}

Object* Call::findObject(Handle handle) {
  static_cast<void>(settings());
  if (!driver.gpu) return nullptr;
  const auto found = driver.gpu->objects.find(handle);
  return found == driver.gpu->objects.end() ? nullptr : found->second.get();
}

Stream& Call::stream(Handle handle) {
  return handle <= kLastDefaultStream ? context().defaultStream : find<Stream>(handle);
}

void Call::workIn(Handle handle) {
  healthyContext();
  stream_ = &stream(handle);
  touchesMemory_ = driver.gpu->mirrors.reconcile();
}

void Call::markStream() {
  Stream* const used = std::exchange(stream_, nullptr);
  if (used == nullptr) return;
  used->mark = driver.gpu->runtime.queue().mark();
  if ((used->flags & Stream::kNonBlocking) == 0)
    context(used->owner).defaultStream.mark = used->mark;
}

void Call::waitUnlocked(uint64_t mark) {
  markStream();
  vulkan::Queue& work = driver.gpu->runtime.queue();
  work.flush();
  if (work.progress() >= mark) return;
  const std::map<uint64_t, std::string> compiles = driver.gpu->runtime.queuedCompiles();
  const Unlocked unlocked(*this, false);
  for (const auto& [batch, kernel] : compiles) {
    if (batch <= mark && work.waitFor(batch - 1) && !work.waitFor(batch, kLongCompile.count()))
      logLongCompile(kernel);
  }
  work.waitFor(mark);
}

void Call::compile(const std::string& kernel, const std::function<void()>& work) {
  markStream();
  // The device should not stand idle meanwhile.
  queue().flush();
  const Unlocked unlocked(*this, true);
  // This thread logs a slow compile. It stops waiting when the promise is destroyed, whether the
  // compile succeeds or throws.
  std::promise<void> working;
  std::thread([kernel, end = working.get_future()] {
    if (end.wait_for(kLongCompile) == std::future_status::timeout) logLongCompile(kernel);
  }).detach();
  work();
}

void Call::waitForCompiles() {
  driver.waiterLeft.wait(lock_, [&] { return driver.compilerCount == 0; });
}

void Call::runUnlocked(const std::function<void()>& function) {
  lock_.unlock();
  function();
  lock_.lock();
}

void Call::collectNews() {
  Gpu& open = *driver.gpu;
  const uint64_t passed = open.runtime.queue().progress();
  open.hostWrites.advanceTo(passed);
  touchesMemory_ = open.mirrors.reconcile();
  if (!open.runtime.hasNews()) {
    open.checkedMark = passed;
    return;
  }
  // All kernels write their faults and messages to one buffer, so it can be read only when none of
  // them is running.
  open.runtime.queue().finish();
  const Fault fault = open.runtime.fault();
  const std::string description = open.runtime.finishWork();
  std::fflush(stdout);
  if (fault != Fault::None) {
    logProblem(description);
    for (auto& entry : driver.contexts) {
      if (entry.second.launchMark > open.checkedMark) entry.second.fault = resultOf(fault);
    }
  }
  open.checkedMark = open.runtime.queue().mark();
}

void Call::waitFor(uint64_t mark) {
  waitUnlocked(mark);
  collectNews();
  // Events and streams can be waited for with no context current.
  const auto current = driver.contexts.find(stack_.top());
  if (current != driver.contexts.end() && current->second.fault != Result::Success)
    throw Failure{current->second.fault};
}

bool Call::poll(uint64_t mark) {
  runtime::Context& device = driver.gpu->runtime;
  device.queue().flush();
  const uint64_t passed = device.queue().progress();
  if (passed < mark) {
    result_ = Result::NotReady;
    return false;
  }
  touchesMemory_ = true;
  // If later work is still running, kernels' messages are left for now, because reading them would
  // mean waiting for that work.
  if (passed == device.queue().mark() || device.fault() != Fault::None) waitFor(mark);
  return true;
}

void Call::waitForQuiet() {
  if (driver.gpu) waitUnlocked(driver.gpu->runtime.queue().mark());
  driver.waiterLeft.wait(lock_, [&] { return driver.waiterCount == 0; });
  if (!driver.gpu) return;
  driver.gpu->runtime.queue().finish();
  collectNews();
}

}  // namespace ptxvk::cuda
