#include "runtime/context.h"

#include "runtime/devices.h"
#include "runtime/error.h"
#include "runtime/probe.h"
#include "vulkan/instance.h"

namespace ptxvk::runtime {

Context::Context(const Options& options)
    : Context(options, restrictedDevice(options.device, options.profile)) {}

Context::Context(const Options& options, vulkan::DeviceInfo device)
    : translation(options.translation),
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
  if (options.profile) target.restrictTo(*options.profile);
  probeFloats(queue_, cache_, target);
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

ImageTable& Context::images() { return images_ ? *images_ : images_.emplace(queue_); }

std::string Context::finishWork() {
  queue_.finish();
  return status_.collect(pool_, pinnedIfAny(), print);
}

void Context::synchronize() {
  if (const std::string fault = finishWork(); !fault.empty()) throw KernelError(fault);
}

}  // namespace ptxvk::runtime
