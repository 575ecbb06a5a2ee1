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

/// A device with its pool and its one stream of work. It must outlive all that is made from it,
/// and belongs to one thread at a time.
class Context {
 public:
  explicit Context(const Options& options);
  /// On that device, whichever the options name.
  Context(const Options& options, vulkan::DeviceInfo device);
  ~Context();

  [[nodiscard]] const vulkan::Device& device() const { return device_; }
  [[nodiscard]] vulkan::Queue& queue() { return queue_; }
  [[nodiscard]] Pool& pool() { return pool_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  [[nodiscard]] ExtraPools& extraPools() { return extraPools_; }
  [[nodiscard]] bool compilesAhead() const { return compilesAhead_; }

  /// Any thread may use these three.
  [[nodiscard]] Workers& workers() { return workers_; }
  /// Null unless the options ask for one.
  [[nodiscard]] Profile* profile() { return profile_.get(); }
  /// Those of `images`.
  vulkan::DescriptorArrays& descriptors();

  enum class Use : uint8_t { Parameters, Spill, Grid };
  /// At least `size` bytes for one launch. Work runs in order, so all launches share them.
  Allocation& scratch(Use use, uint64_t size);
  void dropScratch() {
    for (std::optional<Allocation>& memory : scratch_) memory.reset();
    heap_.reset();
  }

  /// What kernels' `malloc` serves. It takes its room in the pool when first needed.
  Allocation& heap();
  [[nodiscard]] bool hasHeap() const { return heap_.has_value(); }
  /// A change has no effect after that.
  uint64_t heapBytes;
  uint32_t launchCount = 0;

  /// Made on first use, so that a device without descriptor indexing runs other kernels.
  ImageTable& images();

  /// What kernels are translated for. A change affects those not yet launched.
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
  /// The same, but returns the fault's description, which is empty if there was none.
  std::string finishWork();

  /// Lavapipe compiles a pipeline at its first dispatch, and crashes if the process exits
  /// meanwhile. So there a new pipeline gets an empty dispatch, in a batch that is known to end.
  void compileInQueue(const std::string& kernel, const std::function<void()>& dispatchNothing);
  /// The kernels of those batches that have not finished, by their marks.
  const std::map<uint64_t, std::string>& queuedCompiles();
  /// Waits for all work, but gives up once kernels have run for that long.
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
  /// Last, since its tasks use the others.
  Workers workers_;
};

}  // namespace ptxvk::runtime
