#pragma once

#include "translator/ptx/analysis/definitions.h"
#include "translator/ptx/analysis/loops.h"

namespace ptxvk::analysis {

/// A set of the five bits of a lane's number. A value depends on those bits if lanes that agree in
/// them have the same value. So it is 0 for what a whole warp shares, and 24 for a tile of eight.
using LaneBits = uint8_t;
inline constexpr LaneBits kAllLaneBits = 31;

/// How values differ between the lanes of a warp that run together.
struct Divergence {
  std::vector<LaneBits> registers;
  /// The bits of each register's low word that may be set.
  std::vector<uint32_t> possibleBits;
  /// Of the way that each block is left.
  std::vector<LaneBits> branches;
};

/// The result holds in the blocks that `matter`, which must include all that lead to them. With
/// `rowsFillWarps`, it holds only for blocks whose width is a multiple of 32.
Divergence analyzeDivergence(const ir::Function& kernel, const LoopNest& nest,
                             const Definitions& definitions, const std::vector<bool>& matters,
                             bool rowsFillWarps);

}  // namespace ptxvk::analysis
