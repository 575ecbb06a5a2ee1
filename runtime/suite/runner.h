#pragma once

#include <functional>
#include <memory>

#include "runtime/compile/program.h"
#include "runtime/core/options.h"
#include "runtime/suite/suite.h"
#include "translator/diagnostic.h"

namespace ptxvk::runtime::suite {

class CaseRun;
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
  Runner(Runner&& other) noexcept;
  ~Runner();

  [[nodiscard]] std::string deviceName() const;

  Outcome run(const Case& testCase, Timing timing = Timing::Off);

  /// Sets a case up for `work`, with `module` in place of its own if that is given. Returns what
  /// either threw, or an empty string.
  std::string with(const Case& testCase, const std::function<void(CaseRun&)>& work,
                   const SourceFile* module = nullptr);

 private:
  void load(const Case& testCase);

  std::unique_ptr<Executor> executor_;
  /// The modules in each set of files, with the latest last.
  std::vector<std::pair<ModuleFiles, std::vector<Program>>> inputs_;
  /// What the executor has, if that is one of those.
  std::optional<Program> loaded_;
};

}  // namespace ptxvk::runtime::suite
