#include "runtime/core/context.h"

#include "runtime/compile/probe.h"
#include "runtime/core/devices.h"
#include "runtime/core/error.h"
#include "vulkan/instance.h"

namespace ptxvk::runtime {

Context::Context(const Options& options)
    : Context(options, restrictedDevice(options.device, options.profile)) {}

Context::Context(const Options& options, vulkan::DeviceInfo device)
    : heapBytes(options.heapBytes),
      translation(options.translation),
      print([output = options.output](std::string_view text) {
        std::fwrite(text.data(), 1, text.size(), output);
      }),
      cache_(options.usesCache ? Cache::standard() : Cache{}),
      pinnedBytes_(options.pinnedBytes),
      device_(std::move(device)),
      queue_(device_),
      pool_(queue_, options.poolBytes),
      status_(device_) {
  target = targetOf(device_.info());
  probeFloats(queue_, cache_, target);
  if (options.profile) target.restrictTo(*options.profile);
  translation.watched = watchedOn(target);
}

// The members after the queue go first, and work may still be using them.
Context::~Context() { queue_.drain(); }

Pool& Context::pinned() {
  return pinned_ ? *pinned_ : pinned_.emplace(queue_, pinnedBytes_, pool_);
}

Allocation& Context::scratch(Use use, uint64_t size) {
  std::optional<Allocation>& memory = scratch_[static_cast<size_t>(use)];
  return memory && memory->size() >= size ? *memory : memory.emplace(pool_, size);
}

Allocation& Context::heap() {
  if (!heap_) heap_.emplace(pool_, abi::memoryForHeap(heapBytes)).clear();
  return *heap_;
}

ImageTable& Context::images() { return images_ ? *images_ : images_.emplace(queue_); }

void Context::compileAhead(const std::function<void()>& dispatchNothing) {
  if (!device_.info().isLavapipe) return;
  queue_.flush();
  dispatchNothing();
  compiles_.erase(compiles_.begin(), compiles_.upper_bound(queue_.progress()));
  compiles_.insert(queue_.mark());
  queue_.flush();
}

bool Context::finishesWithin(std::chrono::nanoseconds limit) {
  queue_.flush();
  for (uint64_t next = queue_.progress() + 1; next <= queue_.mark(); ++next) {
    if (compiles_.contains(next)) {
      queue_.waitFor(next);
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    if (!queue_.waitFor(next, static_cast<uint64_t>(std::max<int64_t>(limit.count(), 0))))
      return false;
    limit -= std::chrono::steady_clock::now() - start;
  }
  return true;
}

std::string Context::finishWork() {
  queue_.finish();
  return status_.collect(pool_, pinnedIfAny(), print);
}

void Context::synchronize() {
  if (const std::string fault = finishWork(); !fault.empty()) throw KernelError(fault);
}

}  // namespace ptxvk::runtime
