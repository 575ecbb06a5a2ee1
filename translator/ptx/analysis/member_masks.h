#pragma once

#include "translator/ptx/analysis/divergence.h"

namespace ptxvk::analysis {

/// Whether it is a barrier, or a warp operation that waits for lanes by their mask.
bool waitsForLanes(const ir::Instruction& instruction);

/// Whether two instructions are the same operation, so that threads at one meet those at the other.
bool areAlike(const ir::Instruction& a, const ir::Instruction& b);

/// What is known of the lanes that an instruction waits for.
struct MemberMask {
  std::optional<uint32_t> constant{};
  /// The bits in which the numbers of all its lanes agree.
  LaneBits commonBits = 0;
  /// The warp operations whose result it may be, if it can be nothing else.
  std::vector<const ir::Instruction*> votes{};
  /// Its lanes are known to have the same mask when they are at the instruction together.
  bool isAgreed = true;

  [[nodiscard]] bool isWholeWarp() const { return constant == UINT32_MAX; }
};

MemberMask memberMaskOf(const ir::Instruction& instruction, const Definitions& definitions,
                        const Divergence& divergence);

}  // namespace ptxvk::analysis
