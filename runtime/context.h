#pragma once

#include <optional>
#include <string>

#include "runtime/image_table.h"
#include "runtime/options.h"
#include "runtime/pool.h"
#include "translator/manifest.h"

namespace ptxvk::runtime {

/// A device with its pool and its one stream of work. It must outlive all that is made from it,
/// and belongs to one thread at a time.
class Context {
 public:
  explicit Context(const Options& options);
  ~Context();

  [[nodiscard]] const vulkan::Device& device() const { return device_; }
  [[nodiscard]] vulkan::Queue& queue() { return queue_; }
  [[nodiscard]] Pool& pool() { return pool_; }
  /// Made on first use, so that a device without descriptor indexing runs other kernels.
  ImageTable& images();

  /// What kernels are translated for. A change affects those not yet launched.
  Target target;
  MathMode math;

  [[nodiscard]] uint64_t faultAddress() const { return fault_.address(); }
  /// Waits for all work. Throws `KernelError` if a kernel has faulted since the last call.
  void synchronize();
  /// Waits too, but forgets any fault.
  void abandonWork() { takeFault(); }

 private:
  /// Waits, and then reads and clears the fault.
  Fault takeFault();

  vulkan::Device device_;
  vulkan::Queue queue_;
  Pool pool_;
  vulkan::Buffer fault_;
  std::optional<ImageTable> images_;
};

}  // namespace ptxvk::runtime
