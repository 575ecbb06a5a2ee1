// Compares a Vulkan device with the reference on random kernels, and shrinks those that differ.

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "tools/cli/console.h"
#include "tools/cli/targets.h"
#include "tools/development/random/trial.h"
#include "vulkan/validation.h"

namespace ptxvk::random {
namespace {

struct Arguments {
  uint64_t seed = 0;
  uint64_t count = 100;
  std::string folder = "random";
  std::string device;
  std::string target;
  bool keepsAll = false;
};

/// Returns whether all the kernels agree.
bool run(const Arguments& arguments) {
  runtime::Options options{.device = arguments.device,
                           .translation = {MathMode::Exact},
                           .poolBytes = 16 << 20,
                           .usesCache = false};
  if (!arguments.target.empty()) options.profile = cli::targetNamed(arguments.target);
  const auto device = runtime::suite::makeExecutor(options);
  uint64_t agreeing = 0;
  for (uint64_t done = 0; done < arguments.count; ++done) {
    const std::string name = fmt::format("seed-{}", arguments.seed + done);
    cli::showProgress(done, arguments.count, name);
    const Kernel kernel = generate(arguments.seed + done);
    if (arguments.keepsAll) save(kernel, arguments.folder, name);
    const Verdict verdict = judge(kernel, *device);
    if (verdict.kind == Verdict::Kind::Agrees) {
      ++agreeing;
      continue;
    }
    const bool isInvalid = verdict.kind == Verdict::Kind::Invalid;
    const Kernel small = isInvalid ? kernel : shrink(kernel, [&](const Kernel& smaller) {
      return judge(smaller, *device).kind == verdict.kind;
    });
    save(small, arguments.folder, name);
    cli::printMessage(fmt::format("{}/{}.ptx{}: {}", arguments.folder, name,
                                  isInvalid ? " is not a fair test" : "",
                                  judge(small, *device).cause));
  }
  cli::clearProgress();
  fmt::print("{} of {} kernels from seed {} agree on {} and the reference\n", agreeing,
             arguments.count, arguments.seed, device->deviceName());
  return agreeing == arguments.count;
}

}  // namespace
}  // namespace ptxvk::random

int main(int argc, char** argv) {
  try {
    CLI::App app("Compares Vulkan with the reference interpreter on random kernels.",
                 "ptxvk-random");
    ptxvk::random::Arguments arguments;
    app.add_option("--seed", arguments.seed, "Of the first kernel; each one after it has the next")
        ->capture_default_str();
    app.add_option("--count", arguments.count, "How many kernels")
        ->check(CLI::Range(uint64_t{1}, uint64_t{UINT32_MAX}))
        ->capture_default_str();
    app.add_option("-o,--out", arguments.folder, "The folder for the kernels that fail")
        ->capture_default_str();
    app.add_option("--device", arguments.device,
                   "An index or part of a name; by default the best one");
    app.add_option("--target", arguments.target, "Give up what this profile lacks");
    app.add_flag("--keep", arguments.keepsAll, "Save every kernel, before it runs");
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    return ptxvk::random::run(arguments) && ptxvk::vulkan::validationErrorCount() == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    ptxvk::cli::printMessage(error.what());
    return 2;
  }
}
