#pragma once

#include <functional>

#include "runtime/core/extra_pools.h"
#include "translator/abi/fault.h"

namespace ptxvk::runtime {

using Printer = std::function<void(std::string_view)>;

/// The block that kernels report faults and messages in. See `shaders/status.glsl`.
class Status {
 public:
  explicit Status(const vulkan::Device& device);

  [[nodiscard]] uint64_t address() const { return buffer_.address(); }

  /// Whether a kernel has reported anything. Work may be running.
  [[nodiscard]] bool hasNews() const;

  /// What a kernel has reported, if any has. Work may be running.
  [[nodiscard]] Fault fault() const;

  /// Prints the messages and clears everything. Returns what went wrong, or an empty string. No
  /// work may be running.
  std::string collect(Pool& pool, const ExtraPools& extra, const Printer& print);

 private:
  vulkan::Buffer buffer_;
};

}  // namespace ptxvk::runtime
