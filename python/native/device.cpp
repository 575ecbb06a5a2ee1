#include "python/native/device.h"

#include <utility>

#include "runtime/suite/case_run.h"
#include "tools/compare/comparison.h"

namespace ptxvk::python {

Device::Device(const runtime::Options& options)
    : executor_(compare::openExecutor(
          options, [this](std::string_view text) { latest_.warnings.emplace_back(text); },
          [this](std::string_view text) { latest_.races.emplace_back(text); })) {}

LaunchResult Device::run(const runtime::Program& program, const runtime::suite::Case& testCase) {
  const std::scoped_lock lock(mutex_);
  latest_ = {};
  // The reference warns of each instruction once for each load, so every launch has one.
  executor_->load(program);
  std::exception_ptr failure;
  try {
    runtime::suite::CaseRun run(*executor_, testCase);
    run.launch(testCase.launches);
    latest_.results = run.results();
  } catch (...) {
    failure = std::current_exception();
  }
  executor_->clear();
  // The kernel's printf writes to C's stream, which Python does not flush.
  std::fflush(stdout);
  if (failure) std::rethrow_exception(failure);
  return std::exchange(latest_, {});
}

}  // namespace ptxvk::python
