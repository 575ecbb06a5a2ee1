#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/compile/cache.h"
#include "runtime/compile/workers.h"
#include "runtime/core/extra_pools.h"
#include "runtime/core/options.h"
#include "runtime/core/profile.h"
#include "runtime/core/status.h"
#include "runtime/images/image_table.h"

namespace ptxvk::runtime {

/// An open Vulkan device, with the pool that holds its global memory and the one queue that runs
/// its work. It must outlive everything that is made from it. Only one thread at a time may use it.
class Context {
 public:
  explicit Context(const Options& options);
  /// Opens the given device, and ignores the one that the options name.
  Context(const Options& options, vulkan::DeviceInfo device);
  ~Context();

  [[nodiscard]] const vulkan::Device& device() const { return device_; }
  [[nodiscard]] vulkan::Queue& queue() { return queue_; }
  [[nodiscard]] Pool& pool() { return pool_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  [[nodiscard]] ExtraPools& extraPools() { return extraPools_; }
  [[nodiscard]] bool compilesAhead() const { return compilesAhead_; }

  /// Unlike the rest of the class, `workers`, `profile` and `descriptors` are safe on any thread.
  [[nodiscard]] Workers& workers() { return workers_; }
  /// The timings of kernels, or null unless `Options::profiles` is set.
  [[nodiscard]] Profile* profile() { return profile_.get(); }
  /// The descriptor arrays for the textures and surfaces in `images()`.
  vulkan::DescriptorArrays& descriptors();

  enum class Use : uint8_t { Parameters, Spill, Grid };
  /// Returns at least `size` bytes of temporary memory for one launch. Launches run one after
  /// another, so they can all reuse the same memory.
  Allocation& scratch(Use use, uint64_t size);
  void dropScratch() {
    for (std::optional<Allocation>& memory : scratch_) memory.reset();
    heap_.reset();
  }

  /// The memory that kernels' `malloc` hands out. It is allocated from the pool on first use.
  Allocation& heap();
  [[nodiscard]] bool hasHeap() const { return heap_.has_value(); }
  /// The size of the heap. Changing it has no effect once the heap has been allocated.
  uint64_t heapBytes;
  uint32_t launchCount = 0;

  /// The table of textures and surfaces. It is created on first use, so that a device without
  /// descriptor indexing can still run the kernels that do not need it.
  ImageTable& images();

  /// The target and the options for translating kernels. A change affects only the kernels that
  /// have not been launched yet.
  Target target;
  TranslationOptions translation;
  /// Receives the text of `vprintf`.
  Printer print;

  [[nodiscard]] uint64_t statusAddress() const { return status_.address(); }
  /// Whether `synchronize` would have anything to print or throw.
  [[nodiscard]] bool hasNews() const { return status_.hasNews(); }
  [[nodiscard]] Fault fault() const { return status_.fault(); }

  /// Waits for all work and prints its messages. Throws `KernelError` if a kernel has faulted
  /// since the last call.
  void synchronize();
  /// Like `synchronize`, but returns the description of a fault instead of throwing. The result is
  /// empty if there was none.
  std::string finishWork();

  /// Lavapipe compiles a pipeline during its first dispatch, and crashes if the process exits
  /// meanwhile. On lavapipe, this therefore gives a new pipeline an empty dispatch in a batch of
  /// its own. Unlike a real launch, that batch is certain to end, so it is safe to wait for it at
  /// exit.
  void compileInQueue(const std::string& kernel, const std::function<void()>& dispatchNothing);
  /// The batches from `compileInQueue` that have not finished. Each entry maps the batch's position
  /// in the queue (its mark) to the kernel's name.
  const std::map<uint64_t, std::string>& queuedCompiles();
  /// Waits for all work, but gives up and returns false once kernels have run for longer than
  /// `limit`. Time spent compiling does not count.
  bool finishesWithin(std::chrono::nanoseconds limit);

 private:
  Cache cache_;
  bool compilesAhead_;
  vulkan::Device device_;
  vulkan::Queue queue_;
  Pool pool_;
  ExtraPools extraPools_;
  std::array<std::optional<Allocation>, 3> scratch_;
  std::optional<Allocation> heap_;
  Status status_;
  std::mutex descriptorsMutex_;
  std::optional<vulkan::DescriptorArrays> descriptors_;
  std::optional<ImageTable> images_;
  std::map<uint64_t, std::string> compiles_;
  std::unique_ptr<Profile> profile_;
  /// This is the last member so that it is destroyed first, because its tasks use the others.
  Workers workers_;
};

}  // namespace ptxvk::runtime
