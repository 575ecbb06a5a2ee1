#include "runtime/core/context.h"

#include <fmt/format.h>

#include "runtime/compile/probe.h"
#include "runtime/core/devices.h"
#include "runtime/core/error.h"
#include "translator/abi/windows.h"
#include "vulkan/instance.h"

namespace ptxvk::runtime {
namespace {

uint64_t checkedPoolSize(uint64_t size) {
  if (size >= kSmallestPool && size <= abi::kLargestPool) return size;
  throw InputError(fmt::format("the pool size must be from {} to {} MiB, not {} bytes",
                               kSmallestPool >> 20, abi::kLargestPool >> 20, size));
}

vulkan::Memory poolMemoryFor(const Options& options, const vulkan::DeviceInfo& device) {
  return options.growsPool && device.canGrowBuffers() ? vulkan::Memory::Sparse
                                                      : vulkan::Memory::Device;
}

/// What the pool has had to give up is left to the others, if there may be any.
uint64_t extraBytesFor(const Options& options, const Pool& pool) {
  return options.extraBytes == 0 ? 0 : options.extraBytes + options.poolBytes - pool.size();
}

}  // namespace

Context::Context(const Options& options)
    : Context(options, restrictedDevice(options.device, options.profile)) {}

Context::Context(const Options& options, vulkan::DeviceInfo device)
    : heapBytes(options.heapBytes),
      translation(options.translation),
      print([output = options.output](std::string_view text) {
        std::fwrite(text.data(), 1, text.size(), output);
      }),
      cache_(options.usesCache ? Cache::standard() : Cache{}),
      compilesAhead_(options.compilesAhead),
      device_(std::move(device)),
      queue_(device_),
      pool_(queue_, checkedPoolSize(options.poolBytes), poolMemoryFor(options, device_.info())),
      extraPools_(queue_, pool_, options.pinnedBytes, extraBytesFor(options, pool_)),
      status_(device_) {
  target = targetOf(device_.info());
  probeFloats(queue_, cache_, target);
  if (options.profile) target.restrictTo(*options.profile);
  adaptToRuntime(translation, target);
  if (options.profiles) profile_ = std::make_unique<Profile>(queue_);
}

// The members after the queue go first, and work may still be using them.
Context::~Context() { queue_.drain(); }

Allocation& Context::scratch(Use use, uint64_t size) {
  std::optional<Allocation>& memory = scratch_[static_cast<size_t>(use)];
  return memory && memory->size() >= size ? *memory : memory.emplace(pool_, size);
}

Allocation& Context::heap() {
  if (!heap_) heap_.emplace(pool_, abi::memoryForHeap(heapBytes)).clear();
  return *heap_;
}

vulkan::DescriptorArrays& Context::descriptors() {
  const std::lock_guard lock(descriptorsMutex_);
  return descriptors_ ? *descriptors_ : descriptors_.emplace(ImageTable::makeDescriptors(device_));
}

ImageTable& Context::images() {
  return images_ ? *images_ : images_.emplace(queue_, descriptors());
}

void Context::compileInQueue(const std::string& kernel,
                             const std::function<void()>& dispatchNothing) {
  if (!device_.info().isLavapipe) return;
  queue_.flush();
  profile_ == nullptr ? dispatchNothing()
                      : profile_->measure(kernel, Profile::Cost::Compiling, dispatchNothing);
  queuedCompiles();
  compiles_[queue_.mark()] = kernel;
  queue_.flush();
}

const std::map<uint64_t, std::string>& Context::queuedCompiles() {
  if (!compiles_.empty())
    compiles_.erase(compiles_.begin(), compiles_.upper_bound(queue_.progress()));
  return compiles_;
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
  return status_.collect(pool_, extraPools_, print);
}

void Context::synchronize() {
  if (const std::string fault = finishWork(); !fault.empty()) throw KernelError(fault);
}

}  // namespace ptxvk::runtime
