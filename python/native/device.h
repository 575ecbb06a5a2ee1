#pragma once

#include <mutex>

#include "runtime/suite/executor.h"

namespace ptxvk::python {

struct LaunchResult {
  /// One for each of the case's expectations.
  std::vector<runtime::Bytes> results;
  /// What the reference has found: races between warps, and all else.
  std::vector<std::string> races;
  std::vector<std::string> warnings;
};

/// A device of any kind, which keeps compiled kernels between launches. Threads may share it.
class Device {
 public:
  explicit Device(const runtime::Options& options);

  [[nodiscard]] std::string name() const { return executor_->deviceName(); }

  /// Runs a case with `program` as its module. A failure leaves the device fit for the next one.
  LaunchResult run(const runtime::Program& program, const runtime::suite::Case& testCase);

 private:
  std::mutex mutex_;
  LaunchResult latest_;
  std::unique_ptr<runtime::suite::Executor> executor_;
};

}  // namespace ptxvk::python
