#pragma once

#include <functional>

#include "runtime/core/extra_pools.h"
#include "translator/abi/fault.h"

namespace ptxvk::runtime {

using Printer = std::function<void(std::string_view)>;

/// The buffer into which kernels write their faults and `printf` messages. `shaders/status.glsl`
/// has its layout.
class Status {
 public:
  explicit Status(const vulkan::Device& device);

  [[nodiscard]] uint64_t address() const { return buffer_.address(); }

  /// Whether any kernel has reported a fault or a message. This may be called while work is
  /// running.
  [[nodiscard]] bool hasNews() const;

  /// The fault that a kernel has reported, if any. This may be called while work is running.
  [[nodiscard]] Fault fault() const;

  /// Prints the messages and clears the buffer. Returns a description of the fault, or an empty
  /// string if there was none. No work may be running.
  std::string collect(Pool& pool, const ExtraPools& extra, const Printer& print);

 private:
  vulkan::Buffer buffer_;
};

}  // namespace ptxvk::runtime
