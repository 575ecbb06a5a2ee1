#pragma once

#include <cstdint>
#include <vector>

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::analysis {

/// How much a value, or the decision to run a block, differs between the threads of a block.
enum class Variance : uint8_t {
  /// Proven the same in every thread.
  Uniform,
  /// The same in the threads that have not exited, unless the program has a data race.
  AmongLive,
  Varying,
};

struct Uniformity {
  std::vector<Variance> registers;
  std::vector<Variance> blocks;
};

Uniformity analyzeUniformity(const ir::Function& kernel);

}  // namespace ptxvk::analysis
