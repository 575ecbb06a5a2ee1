#pragma once

#include <unordered_map>

#include "translator/ptx/analysis/member_masks.h"

namespace ptxvk::analysis {

/// The member mask of each instruction that waits for lanes.
using MemberMasks = std::unordered_map<const ir::Instruction*, MemberMask>;

MemberMasks findMemberMasks(const ir::Function& kernel, const Definitions& definitions,
                            const Divergence& divergence);

/// The blocks after whose start lanes may have to meet from different instructions, or from one
/// instruction in different iterations. Structured control flow would not bring those together.
std::vector<Node> findRendezvous(const ir::Function& kernel, const LoopNest& nest,
                                 const Definitions& definitions, const Divergence& divergence,
                                 const MemberMasks& masks);

}  // namespace ptxvk::analysis
