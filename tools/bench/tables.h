#pragma once

#include "tools/bench/timing.h"

namespace ptxvk::bench {

struct SuiteTime {
  /// The device of each side.
  std::vector<std::string> devices;
  unsigned runs = 0;
  std::vector<CaseTime> cases{};
};

std::string toText(const SuiteTime& times);
std::string toJson(const SuiteTime& times);

}  // namespace ptxvk::bench
