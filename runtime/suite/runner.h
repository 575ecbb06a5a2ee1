#pragma once

#include <memory>

#include "runtime/options.h"
#include "runtime/suite/suite.h"

namespace ptxvk::runtime {
class Context;
class Module;
}  // namespace ptxvk::runtime

namespace ptxvk::runtime::suite {

/// What a case left in each buffer or image that it expects, or why it could not run.
struct Outcome {
  std::vector<Bytes> results;
  std::string error;
};

/// Runs cases on one device.
class Runner {
 public:
  explicit Runner(const Options& options);
  ~Runner();

  [[nodiscard]] const std::string& deviceName() const;

  Outcome run(const Case& testCase);

 private:
  Module& load(const Case& testCase);

  std::unique_ptr<Context> context_;
  /// The latest module, whose translated kernels the next case may need too.
  std::filesystem::path modulePath_;
  std::unique_ptr<Module> module_;
};

}  // namespace ptxvk::runtime::suite
