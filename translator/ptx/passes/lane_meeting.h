#pragma once

#include <map>

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {

/// The place where the suspended lanes of a warp find out which of them may go on, and carry out
/// the operations that they waited at.
class LaneMeeting {
 public:
  /// What a lane does next. Each kind of operation has a number from `kFirstOperation` on.
  enum State : uint32_t {
    kReady,
    kFinished,
    /// It waits until no other lane can run.
    kAtJoin,
    /// It waits for the whole warp, and no more.
    kConverging,
    kFirstOperation
  };

  LaneMeeting(const ir::Module& module, ir::Function& kernel);

  /// Emits what a lane does to wait at an instruction, and what it does once it is resumed.
  void arrive(ir::Builder before, ir::Builder after, const ir::Instruction& wait);
  void arriveToConverge(ir::Builder before);
  void arriveAtJoin(ir::Builder before);

  /// The lanes that have not finished.
  ir::Operand findLiveLanes(ir::Builder& builder) const;

  /// Fills in `entry`, and leads on to `next`. If `yields`, it returns an empty block that a whole
  /// warp passes through when one of its lanes spins.
  std::optional<ir::BlockId> write(ir::BlockId entry, ir::BlockId next, bool yields);

  const ir::Operand state;
  /// Where it resumes. Later places have lower numbers.
  const ir::Operand resumeAt;

 private:
  ir::Builder builderAt(ir::BlockId block);
  ir::Operand slot(size_t index, ir::Type type);
  ir::Operand resultsOf(const ir::Instruction& wait);
  void setMask(ir::Builder& builder, const ir::Operand& mask);
  ir::Operand findComplete(ir::Builder& builder, const ir::Operand& live) const;
  ir::BlockId releaseIfStuck(ir::BlockId block, const ir::Operand& live, const ir::Operand& goesOn);
  ir::BlockId performOperations(ir::BlockId block, const ir::Operand& operation, ir::BlockId next);

  const ir::Module& module_;
  ir::Function& kernel_;
  const ir::Operand mask_;
  bool hasJoins_ = false;
  bool hasMasks_ = false;
  bool areMasksWhole_ = true;
  /// One instruction of each kind, on the registers that all share.
  std::vector<ir::Instruction> operations_;
  std::map<std::pair<size_t, ir::Type>, ir::Operand> slots_;
};

}  // namespace ptxvk::passes
