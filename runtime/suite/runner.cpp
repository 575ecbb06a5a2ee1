#include "runtime/suite/runner.h"

#include <algorithm>

#include "runtime/files/inputs.h"
#include "runtime/suite/case_run.h"

namespace ptxvk::runtime::suite {
namespace {

/// The first module that has the case's first kernel. If none has, the last one will say so.
const Program& programFor(const Case& testCase, const std::vector<Program>& programs) {
  return *std::find_if(programs.begin(), programs.end() - 1, [&](const Program& program) {
    return testCase.launches.empty() || program.hasKernel(testCase.launches[0].kernel);
  });
}

}  // namespace

Runner::Runner(const Options& options) : executor_(makeExecutor(options)) {}

Runner::Runner(std::unique_ptr<Executor> executor) : executor_(std::move(executor)) {}

Runner::Runner(Runner&& other) noexcept = default;

Runner::~Runner() = default;

std::string Runner::deviceName() const { return executor_->deviceName(); }

void Runner::load(const Case& testCase) {
  const auto known = std::ranges::find_if(
      inputs_, [&](const auto& input) { return input.first == testCase.module; });
  if (known == inputs_.end()) {
    std::vector<Program> programs;
    for (Input::Module& module : testCase.module.read().modules)
      programs.emplace_back(std::move(module.source));
    if (inputs_.size() == kKeptModules) inputs_.erase(inputs_.begin());
    inputs_.emplace_back(testCase.module, std::move(programs));
  } else {
    std::rotate(known, known + 1, inputs_.end());
  }
  const Program& program = programFor(testCase, inputs_.back().second);
  if (loaded_ == program) return;
  loaded_.reset();
  executor_->load(program);
  loaded_ = program;
}

std::string Runner::with(const Case& testCase, const std::function<void(CaseRun&)>& work,
                         const SourceFile* module) {
  std::string error;
  try {
    if (module == nullptr) {
      load(testCase);
    } else {
      loaded_.reset();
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
