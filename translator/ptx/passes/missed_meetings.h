#pragma once

#include <set>

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {

/// Makes a kernel report a fault if its lanes should have met somewhere that is not scheduled.
///
/// Each lane notes the members that were absent from its `.sync` operations. That is right if they
/// were on their way to exit. It is wrong if one of them later joins it in an operation, or has
/// itself gone on without this lane.
class MissedMeetings {
 public:
  explicit MissedMeetings(ir::Module& module);

  /// The lanes that an instruction waits for, if it is a warp operation that waits.
  static std::optional<ir::Operand> membersOf(const ir::Instruction& instruction);

  /// Watches the operations of all blocks but the `scheduled` ones.
  void watchOutside(const std::set<ir::BlockId>& scheduled);
  /// Watches one operation, at which only the lanes in `present` can arrive.
  void watch(ir::Builder& builder, const ir::Operand& members, const ir::Operand& present) const;
  /// Leads all exits to the block that reports. It must come last.
  void reportAtExit();

 private:
  ir::Builder builderAt(ir::BlockId block);

  ir::Module& module_;
  ir::Function& kernel_;
  /// Masks of lanes: those that this one has gone on without, and those of them that came later.
  ir::Operand missed_;
  ir::Operand late_;
};

}  // namespace ptxvk::passes
