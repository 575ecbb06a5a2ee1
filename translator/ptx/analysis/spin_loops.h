#pragma once

#include "translator/ptx/analysis/definitions.h"
#include "translator/ptx/analysis/loops.h"

namespace ptxvk::analysis {

/// A loop that may go on until another thread has written to memory.
struct SpinLoop {
  /// Its index in the nest.
  uint32_t loop = 0;
  /// It looks at one place again and again. Otherwise it is most likely a search, which ends by
  /// itself.
  bool isWait = false;
};

/// For each function, whether it or one that it calls reads what other threads change meanwhile.
/// Each must come before those it calls.
std::vector<bool> findPollingFunctions(const ir::Module& module);

/// Leaves out the loops that need no help from another thread: those that retry a compare-and-swap
/// with the value that they found, those that draw tickets, and those with a barrier in each round.
std::vector<SpinLoop> findSpinLoops(const ir::Function& function, const LoopNest& nest,
                                    const Definitions& definitions,
                                    const std::vector<bool>& pollingFunctions);

}  // namespace ptxvk::analysis
