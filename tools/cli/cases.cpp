#include "tools/cli/cases.h"

#include <fmt/format.h>

#include "runtime/error.h"
#include "tools/cli/console.h"
#include "tools/compare/comparison.h"

namespace ptxvk::cli {

namespace suite = runtime::suite;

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
  return cases;
}

runtime::Options optionsOf(const SuiteArguments& arguments) {
  runtime::Options options = arguments.options;
  if (arguments.json) options.output = stderr;
  return options;
}

runtime::Options optionsAgainst(const SuiteArguments& arguments, const std::string& device) {
  runtime::Options options = arguments.options;
  options.device = device;
  options.profile.reset();
  options.output = stderr;
  return options;
}

suite::Runner openWithWarnings(const SuiteArguments& arguments) {
  return compare::openDevice(optionsOf(arguments), [](std::string_view text) {
    printMessage(fmt::format("warning: {}", text));
  });
}

}  // namespace ptxvk::cli
