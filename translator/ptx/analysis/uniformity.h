#pragma once

#include <cstdint>
#include <vector>

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::analysis {

/// How much a value, or the decision to run a block, differs between the threads of a block.
enum class Variance : uint8_t {
  /// The same in every thread, if they do not race on shared memory.
  Uniform,
  /// Loaded from one global address, which another block may write meanwhile.
  Loaded,
  /// The same in the threads that have not exited, unless the program has a data race.
  AmongLive,
  Varying,
};

constexpr bool isUniform(Variance variance) { return variance <= Variance::Loaded; }

struct Uniformity {
  std::vector<Variance> registers;
  std::vector<Variance> blocks;
  /// Of the way that each block is left.
  std::vector<Variance> branches;
};

Uniformity analyzeUniformity(const ir::Function& kernel);

}  // namespace ptxvk::analysis
