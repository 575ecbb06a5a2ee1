#include "runtime/suite/runner.h"

#include "runtime/files/inputs.h"
#include "runtime/suite/case_run.h"

namespace ptxvk::runtime::suite {
namespace {

/// The first module that has the case's first kernel. If none has, the last one will say so.
Program programFor(const Case& testCase, Input& input) {
  for (size_t i = 0;; ++i) {
    Program program(std::move(input.modules[i].source));
    if (i + 1 == input.modules.size() || testCase.launches.empty() ||
        program.hasKernel(testCase.launches[0].kernel))
      return program;
  }
}

}  // namespace

Runner::Runner(const Options& options) : executor_(makeExecutor(options)) {}

Runner::Runner(std::unique_ptr<Executor> executor) : executor_(std::move(executor)) {}

Runner::Runner(Runner&& other) noexcept = default;

Runner::~Runner() = default;

std::string Runner::deviceName() const { return executor_->deviceName(); }

void Runner::load(const Case& testCase) {
  if (testCase.module == moduleFiles_) return;
  moduleFiles_ = {};
  Input input = testCase.module.read();
  executor_->load(programFor(testCase, input));
  // The next case may mean another module of a binary.
  if (input.modules.size() == 1) moduleFiles_ = testCase.module;
}

std::string Runner::with(const Case& testCase, const std::function<void(CaseRun&)>& work,
                         const SourceFile* module) {
  std::string error;
  try {
    if (module == nullptr) {
      load(testCase);
    } else {
      moduleFiles_ = {};
      executor_->load(Program(*module));
    }
    CaseRun run(*executor_, testCase);
    work(run);
  } catch (const std::runtime_error& failure) {
    error = failure.what();
  }
  executor_->clear();
  return error;
}

Outcome Runner::run(const Case& testCase, Timing timing) {
  Outcome outcome;
  outcome.error = with(testCase, [&](CaseRun& run) {
    outcome.seconds = run.launch(testCase.launches, timing == Timing::On);
    outcome.results = run.results();
  });
  return outcome;
}

}  // namespace ptxvk::runtime::suite
