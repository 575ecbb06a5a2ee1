#pragma once

#include <optional>
#include <string>

#include "runtime/image_table.h"
#include "runtime/options.h"
#include "runtime/pool.h"
#include "runtime/status.h"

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
  TranslationOptions translation;
  /// Receives the text of `vprintf`.
  Printer print;

  [[nodiscard]] uint64_t statusAddress() const { return status_.address(); }
  /// Waits for all work and prints its messages. Throws `KernelError` if a kernel has faulted
  /// since the last call.
  void synchronize();
  /// The same, but returns the fault's description, which is empty if there was none.
  std::string finishWork();

 private:
  vulkan::Device device_;
  vulkan::Queue queue_;
  Pool pool_;
  Status status_;
  std::optional<ImageTable> images_;
};

}  // namespace ptxvk::runtime
