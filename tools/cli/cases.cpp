#include "tools/cli/cases.h"

#include <fmt/format.h>

#include "runtime/core/error.h"
#include "runtime/suite/argument_kinds.h"
#include "runtime/suite/kernel_names.h"
#include "tools/cli/console.h"
#include "tools/compare/comparison.h"
#include "tools/compare/isolation/encoding.h"

namespace ptxvk::cli {

namespace suite = runtime::suite;
using isolation::Worker;

suite::Suite readSuite(const SuiteArguments& arguments, suite::References references) {
  suite::Suite read = suite::readSuite(arguments.suite, references);
  for (const std::string& warning : read.warnings) printMessage("warning: " + warning);
  if (read.cases.empty()) throw runtime::InputError(arguments.suite + " has no cases");
  return read;
}

std::vector<suite::Case> selected(const SuiteArguments& arguments, std::vector<suite::Case> cases) {
  std::erase_if(cases, [&](const suite::Case& c) {
    return c.name.find(arguments.filter) == std::string::npos;
  });
  if (cases.empty())
    throw runtime::InputError(
        fmt::format("no case of {} has '{}' in its name", arguments.suite, arguments.filter));
  suite::resolveKernelNames(cases);
  suite::checkArgumentKinds(cases);
  return cases;
}

runtime::Options optionsOf(const SuiteArguments& arguments, const Worker::Announce& announce) {
  runtime::Options options = arguments.options;
  if (arguments.json) options.output = stderr;
  options.announce = announce;
  return options;
}

runtime::Options optionsAgainst(const SuiteArguments& arguments, const std::string& device,
                                const Worker::Announce& announce) {
  runtime::Options options = optionsOf(arguments, announce);
  options.device = device;
  options.profile.reset();
  options.output = stderr;
  return options;
}

Worker startRunning(const SuiteArguments& arguments, const std::vector<suite::Case>& cases) {
  const auto open = [&](const Worker::Announce& announce) -> Worker::Service {
    const auto runner = std::make_shared<suite::Runner>(compare::openDevice(
        optionsOf(arguments, announce),
        [](std::string_view text) { printMessage(fmt::format("warning: {}", text)); }));
    return {{runner->deviceName()},
            [runner, &cases](size_t i) { return isolation::encode(runner->run(cases[i])); }};
  };
  return {open, arguments.timeoutSeconds};
}

int finish(Worker& worker, size_t failures) {
  const std::string problem = worker.finish();
  if (!problem.empty()) printMessage(problem);
  return failures == 0 && problem.empty() ? kSuccess : kFailure;
}

}  // namespace ptxvk::cli
