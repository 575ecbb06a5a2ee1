#pragma once

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {

/// The registers with which a thread comes to the meeting of its block.
struct Arrival {
  /// The barrier, and how many threads it is for, or 0 for all that are left.
  ir::Operand id;
  ir::Operand count;
  /// False for `bar.arrive`, and for a thread that has finished.
  ir::Operand waits;
  ir::Operand hasFinished;
  /// False when it comes again after being held back.
  ir::Operand isNew;
  /// What it adds to a `bar.red`, and where the sum goes.
  ir::Operand vote;
  ir::Operand votes;
};

struct Verdict {
  ir::Operand mayGoOn;
  /// No thread of the block may.
  ir::Operand isDeadlocked;
};

/// Adds the shared counters of the named barriers, and clears them for the whole block.
ir::VariableId prepareArrivalCounts(ir::Module& module, ir::Builder& builder);

/// Emits one round of the meeting.
Verdict countArrivals(ir::VariableId counts, const Arrival& arrival, ir::Builder& builder);

}  // namespace ptxvk::passes
