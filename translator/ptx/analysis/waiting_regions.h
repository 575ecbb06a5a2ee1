#pragma once

#include "translator/ptx/analysis/rendezvous.h"
#include "translator/ptx/analysis/spin_loops.h"

namespace ptxvk::analysis {

/// Which threads can run while another spins.
enum class Progress : uint8_t {
  OtherWarps,
  /// A subgroup holds several warps, and they run in step.
  OtherSubgroups,
  /// Subgroups take turns at barriers.
  None,
};

/// Where threads of a kernel may wait for others that structured control flow would hold back.
struct Waits {
  /// From `findRendezvous`.
  std::vector<Node> rendezvous;
  /// The loops that must let other threads have a turn, and the branches that lead threads into
  /// them or past them.
  std::vector<SpinLoop> spins;
  std::vector<Node> branches;
  /// The other spin loops, which may wait for another warp, if that has a subgroup to itself.
  std::vector<SpinLoop> harmlessSpins;
  MemberMasks masks;
  /// The waits that a warp's lanes always come to all at once, because they have just met at one
  /// instruction and have passed no branch since.
  std::unordered_set<const ir::Instruction*> inStep;

  [[nodiscard]] bool needsScheduling() const { return !rendezvous.empty() || !spins.empty(); }
};

/// `rowsFillWarps` is as for `analyzeDivergence`.
Waits findWaits(const ir::Module& module, const LoopNest& nest, Progress progress,
                bool rowsFillWarps);

/// Keeps only the rendezvous of branches whose arms all have the same number of waits.
void keepBalancedRendezvous(const ir::Function& kernel, const LoopNest& nest, Waits& waits);

/// The sets of blocks within which lanes must be scheduled, each in the order of `nest`. A lane
/// that leaves one does nothing that another inside could wait for, until the block's next barrier.
///
/// Needs: each barrier has a block to itself.
std::vector<std::vector<Node>> findWaitingRegions(const ir::Function& kernel, const LoopNest& nest,
                                                  const Waits& waits);

}  // namespace ptxvk::analysis
