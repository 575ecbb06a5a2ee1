#include "tools/cli/other_version.h"

#include <fmt/ranges.h>

#include <set>

#include "runtime/core/error.h"
#include "runtime/suite/argument_kinds.h"
#include "runtime/suite/kernel_names.h"
#include "translator/demangle.h"

namespace ptxvk::cli {
namespace {

using runtime::suite::Case;

/// `choice` is `OWN=OTHER`, or only `OTHER` if the cases launch one kernel.
void replaceKernel(std::vector<Case>& cases, const std::string& choice) {
  std::set<std::string> distinct;
  for (const Case& testCase : cases) {
    for (const runtime::suite::Launch& launch : testCase.launches) distinct.insert(launch.kernel);
  }
  const std::vector<std::string> launched(distinct.begin(), distinct.end());
  const size_t equals = choice.find('=');
  const std::vector<std::string> replaced =
      equals == std::string::npos ? launched : symbolsCalled(choice.substr(0, equals), launched);
  if (replaced.size() != 1) {
    throw runtime::InputError(fmt::format(
        "--against-kernel must say which one kernel it replaces, as OWN=OTHER; the cases launch {}",
        listCandidates(launched)));
  }
  for (Case& testCase : cases) {
    for (runtime::suite::Launch& launch : testCase.launches) {
      if (launch.kernel == replaced[0]) launch.kernel = choice.substr(equals + 1);
    }
  }
}

}  // namespace

bool asksForOtherVersion(const CompareArguments& choices) {
  return !choices.againstModule.empty() || !choices.againstKernel.empty() || choices.againstMath;
}

std::vector<Case> otherVersionsOf(std::vector<Case> cases, const CompareArguments& choices) {
  if (choices.againstModule.empty() && choices.againstKernel.empty()) return cases;
  if (choices.traces) {
    throw runtime::InputError(
        "--trace follows one kernel's instructions on two devices, so it cannot be used with "
        "--against-module or --against-kernel");
  }
  if (!choices.againstModule.empty()) {
    const runtime::suite::ModuleFiles module{{choices.againstModule}};
    // An unusable file is refused once, rather than by every case.
    static_cast<void>(module.read());
    for (Case& testCase : cases) testCase.module = module;
  }
  if (!choices.againstKernel.empty()) replaceKernel(cases, choices.againstKernel);
  runtime::suite::resolveKernelNames(cases);
  runtime::suite::checkArgumentKinds(cases);
  return cases;
}

std::string describeOtherVersion(const CompareArguments& choices) {
  std::vector<std::string> parts;
  if (!choices.againstModule.empty()) parts.push_back(choices.againstModule);
  if (!choices.againstKernel.empty()) parts.push_back("the kernel " + choices.againstKernel);
  if (choices.againstMath) parts.push_back(fmt::format("{} math", nameOf(*choices.againstMath)));
  return parts.empty() ? "" : fmt::format(" with {}", fmt::join(parts, " and "));
}

}  // namespace ptxvk::cli
