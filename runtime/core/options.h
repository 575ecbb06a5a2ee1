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
  /// The device's index or part of its name. If this is empty, the best device is chosen.
  std::string device;
  /// If this is set, only those features of the device are used that this target also has.
  std::optional<Target> profile;
  TranslationOptions translation;
  uint64_t poolBytes = uint64_t{512} << 20;
  /// Whether the pool takes device memory only as it fills. This needs sparse buffers.
  bool growsPool = false;
  /// Limits on the memory outside the main pool: pinned host memory, and further device memory.
  /// Both are allocated only as they are needed.
  uint64_t pinnedBytes = uint64_t{256} << 20;
  uint64_t extraBytes = 0;
  /// The part of the pool that kernels' `malloc` may take.
  uint64_t heapBytes = abi::kDefaultHeapBytes;
  bool usesCache = true;
  /// Whether to record launches in the cache, and to compile a module's kernels on other threads as
  /// soon as it is loaded.
  bool compilesAhead = false;
  /// Whether to measure the time of every launch and compile.
  bool profiles = false;
  /// Where the text of `vprintf` goes.
  std::FILE* output = stdout;
  /// Called before each step of a suite's case, with a description such as "running 'k'". May be
  /// empty.
  std::function<void(const std::string&)> announce{};
};

}  // namespace ptxvk::runtime
