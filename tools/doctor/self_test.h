#pragma once

#include <string>
#include <vector>

namespace ptxvk::runtime {
class Context;
}

namespace ptxvk::doctor {

struct Check {
  std::string name;
  /// What went wrong, or an empty string if the check passed.
  std::string failure;
};

/// Runs one small kernel for each area in which drivers tend to give wrong results.
std::vector<Check> runSelfTest(runtime::Context& context);

}  // namespace ptxvk::doctor
