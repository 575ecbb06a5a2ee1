#include "tools/games/kernels.h"

#include <atomic>
#include <deque>
#include <future>

#include "runtime/core/devices.h"
#include "runtime/core/environment.h"
#include "runtime/core/error.h"
#include "runtime/core/module.h"

namespace ptxvk::games {
namespace {

void buildRemembered(const std::deque<runtime::Program>& programs,
                     const TranslationOptions& options) {
  runtime::Context context({.device = runtime::inEnvironment("PTXVK_DEVICE"),
                            .translation = options,
                            .poolBytes = runtime::kSmallestPool});
  for (const runtime::Program& program : programs)
    runtime::Module(context, program).buildRemembered();
}

}  // namespace

KernelCheck::KernelCheck(bool warmsCache)
    : target_(*profileNamed("portable")), options_{.math = runtime::mathModeInEnvironment()} {
  try {
    const vulkan::DeviceInfo device =
        runtime::restrictedDevice(runtime::inEnvironment("PTXVK_DEVICE"), std::nullopt);
    target_ = runtime::probedTargetOf(device);
    runtime::adaptToRuntime(options_, target_);
    device_ = device.name;
  } catch (const std::runtime_error& error) {
    whyNoDevice_ = error.what();
  }
  if (!warmsCache || device_.empty()) return;
  cache_ = runtime::Cache::standard();
  if (cache_.folder().empty()) throw runtime::InputError("the cache is off; set PTXVK_CACHE_DIR");
}

std::string KernelCheck::refusalOf(const runtime::Program& program, std::string_view kernel) const {
  try {
    TranslationOptions options = options_;
    static_cast<void>(program.compileOrThrow(kernel, target_, options, cache_));
    if (!cache_.folder().empty() && !cache_.load(program.cacheKeyOf(kernel, target_, options)))
      throw runtime::InputError("cannot store kernels in " + cache_.folder().string());
    // A game gets this translation once it has mapped host memory.
    options.reachesPinned = true;
    if (!cache_.folder().empty())
      static_cast<void>(program.compileOrThrow(kernel, target_, options, cache_));
    return "";
  } catch (const runtime::KernelError& error) {
    return error.what();
  }
}

KernelCheck::Result KernelCheck::run(runtime::Input input) const {
  struct Task {
    const runtime::Program& program;
    std::string_view kernel;
    std::string refusal;
  };
  std::deque<runtime::Program> programs;
  std::vector<Task> tasks;
  for (runtime::Input::Module& module : input.modules) {
    const runtime::Program& program = programs.emplace_back(std::move(module.source));
    for (const std::string_view kernel : program.declaredKernels())
      tasks.push_back({program, kernel});
  }

  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < tasks.size(); i = next++)
      tasks[i].refusal = refusalOf(tasks[i].program, tasks[i].kernel);
  };
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();

  if (!cache_.folder().empty()) buildRemembered(programs, options_);

  Result result{tasks.size()};
  for (Task& task : tasks) {
    if (!task.refusal.empty()) result.refusals.push_back(std::move(task.refusal));
  }
  return result;
}

}  // namespace ptxvk::games
