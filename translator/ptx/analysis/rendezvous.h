#pragma once

#include <unordered_map>
#include <unordered_set>

#include "translator/ptx/analysis/member_masks.h"

namespace ptxvk::analysis {

/// The member mask of each instruction that waits for lanes.
using MemberMasks = std::unordered_map<const ir::Instruction*, MemberMask>;

MemberMasks findMemberMasks(const ir::Function& kernel, const Definitions& definitions,
                            const Divergence& divergence);

struct Rendezvous {
  /// The blocks after whose start lanes may have to meet from different instructions, or from one
  /// instruction in different iterations. Structured control flow would not bring those together.
  std::vector<Node> blocks;
  /// The waits for the whole warp that may meet another instruction, and so leave its lanes apart.
  std::unordered_set<const ir::Instruction*> paired;
  /// That may be any of them.
  bool pairsAny = false;
};

Rendezvous findRendezvous(const ir::Function& kernel, const LoopNest& nest,
                          const Definitions& definitions, const Divergence& divergence,
                          const MemberMasks& masks);

}  // namespace ptxvk::analysis
