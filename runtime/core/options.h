#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>

#include "translator/abi/heap.h"
#include "translator/target/target.h"

namespace ptxvk::runtime {

/// The name under which a suite runs on NVIDIA's own driver.
inline constexpr std::string_view kCudaDevice = "cuda";

struct Options {
  /// An index or part of a name; empty for the best device.
  std::string device;
  /// The device gives up what this profile lacks.
  std::optional<Target> profile;
  TranslationOptions translation;
  uint64_t poolBytes = uint64_t{512} << 20;
  /// The pool takes memory only as it fills, on a device that allows that.
  bool growsPool = false;
  /// The most host memory that kernels can reach, and the most device memory beside the pool. Both
  /// are taken as they are needed.
  uint64_t pinnedBytes = uint64_t{256} << 20;
  uint64_t extraBytes = 0;
  /// The part of the pool that kernels' `malloc` may take.
  uint64_t heapBytes = abi::kDefaultHeapBytes;
  bool usesCache = true;
  /// Launches are remembered in the cache, and modules are compiled on other threads as they load.
  bool compilesAhead = false;
  /// Each launch is timed.
  bool profiles = false;
  /// Where the text of `vprintf` goes.
  std::FILE* output = stdout;
  /// Told of each step of a suite's case before it starts, as in "running 'k'". May be empty.
  std::function<void(const std::string&)> announce{};
};

}  // namespace ptxvk::runtime
