#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ptxvk::figures {

struct Cost {
  double wallSeconds = 0;
  /// Unlike the wall clock, this leaves out what else the machine is doing.
  double cpuSeconds = 0;
  uint64_t peakBytes = 0;
};

/// Of work on this thread. Its memory is the most that it held from `new` at once.
Cost costOf(const std::function<void()>& work);

/// Of a command, whose output is dropped. Its memory is the most that was resident. Returns nothing
/// if there is no such program, and throws if it fails.
std::optional<Cost> costOfCommand(std::vector<std::string> words);

}  // namespace ptxvk::figures
