#pragma once

#include <vector>

#include "runtime/core/launch_shape.h"
#include "tests/support/text.h"

namespace ptxvk::runtime {
class Context;
}

// For tests that run kernels.
namespace ptxvk::test {

using Words = std::vector<uint32_t>;

struct Launch {
  uint32_t threads = 1;
  MathMode math = MathMode::Standard;
  /// Changes the device's own target, to reach other paths of the translator.
  std::function<void(Target&)> adjust{};
  /// What follows the output pointer in the parameters.
  Words parameters{};
  uint32_t dynamicSharedBytes = 0;
  Watched watched = Watched::All;
};

/// The one context of this process, with its target and math mode as they first were.
runtime::Context& sharedContext();

/// Runs a kernel `k` whose first parameter points to `memory`, and returns what that then holds.
Words runOn(const std::string& text, const Words& memory, const Launch& launch = {});

/// Runs a snippet that starts with its thread's index in %t, and whose %r0 is returned for each
/// thread. One that exits early returns `kNoResult`.
Words run(Snippet snippet, const Launch& launch = {});
inline constexpr uint32_t kNoResult = 0xdeadbeef;
/// The module that `run` makes of a snippet.
std::string runnableText(Snippet snippet);

/// `result(thread)` for each thread.
Words forThreads(uint32_t threads, const std::function<uint32_t(uint32_t)>& result);

}  // namespace ptxvk::test
