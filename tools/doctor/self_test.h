#pragma once

#include <string>
#include <vector>

namespace ptxvk::runtime {
class Context;
}

namespace ptxvk::doctor {

struct Check {
  std::string name;
  /// Empty if it passed.
  std::string failure;
};

/// Runs a small kernel for each kind of thing that drivers get wrong.
std::vector<Check> runSelfTest(runtime::Context& context);

}  // namespace ptxvk::doctor
