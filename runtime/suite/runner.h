#pragma once

#include <memory>

#include "runtime/options.h"
#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

class Executor;

/// What a case left in each buffer or image that it expects, or why it could not run.
struct Outcome {
  std::vector<Bytes> results;
  std::string error;
  /// If asked for, the device's time in the timed launches of each kernel.
  std::map<std::string, double> seconds;
};

enum class Timing : uint8_t { Off, On };

/// Runs cases on one device.
class Runner {
 public:
  explicit Runner(const Options& options);
  explicit Runner(std::unique_ptr<Executor> executor);
  ~Runner();

  [[nodiscard]] std::string deviceName() const;

  Outcome run(const Case& testCase, Timing timing = Timing::Off);

 private:
  void load(const Case& testCase);

  std::unique_ptr<Executor> executor_;
  /// Of the latest module, whose compiled kernels the next case may need too.
  std::filesystem::path modulePath_;
};

}  // namespace ptxvk::runtime::suite
