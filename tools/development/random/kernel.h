#pragma once

#include <string>
#include <vector>

#include "runtime/core/launch_shape.h"
#include "runtime/files/files.h"

// A random kernel, in a form from which parts can be taken away.
namespace ptxvk::random {

/// Some lines of PTX. A kernel stays deterministic without it, or with its children in its place.
struct Statement {
  std::string opening{};
  std::vector<Statement> children{};
  std::string closing{};
};

/// Text that is written only if other text names it.
struct Provision {
  std::string name;
  std::string before;
  std::string after{};
};

struct Function {
  std::string name{};
  /// From the signature to the first statement, and from the last to the end.
  std::string opening{};
  std::string closing{};
  /// What sets up each register, and adds it to the checksum. Each may name earlier ones.
  std::vector<Provision> registers{};
  std::vector<Statement> body{};
};

/// The kernel is `k(pointer data, u32 word)`. `data` has counters that all threads update, and then
/// for each thread its inputs, a slice that it alone accesses, and a checksum of its results.
inline constexpr uint32_t kCounterBytes = 32;
inline constexpr uint32_t kSliceBytes = 16;
inline constexpr uint32_t kBytesPerThread = 3 * kSliceBytes;

struct Kernel {
  uint32_t architecture = 0;
  uint32_t addressSize = 0;
  std::vector<Provision> variables{};
  /// Each may call itself and earlier ones. The last is the kernel.
  std::vector<Function> functions{};
  runtime::LaunchShape shape{};
  runtime::Bytes data{};
  uint32_t word = 0;

  [[nodiscard]] std::string text() const;
};

/// A valid kernel with no race, whose results the ISA defines. It depends on the seed alone.
Kernel generate(uint64_t seed);

}  // namespace ptxvk::random
