#include "translator/passes/gather_barriers.h"

#include "translator/analysis/uniformity.h"
#include "translator/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::BlockId;
using ir::Modifier;
using ir::Operand;
using ir::Terminator;
using ir::Type;

bool isBarrier(const ir::Instruction& instruction) {
  return instruction.has(ir::Effect::BlockCollective);
}

/// Gives each matching instruction a block of its own, and returns those.
template <typename Matches>
std::vector<BlockId> isolateAll(ir::Function& kernel, Matches matches) {
  std::vector<BlockId> isolated;
  const size_t count = kernel.blocks.size();
  for (BlockId block = 0; block < count; ++block) {
    for (size_t i = kernel.blocks[block].instructions.size(); i-- > 0;) {
      if (matches(kernel.blocks[block].instructions[i])) {
        isolated.push_back(ir::isolateInstruction(kernel, block, i));
      }
    }
  }
  return isolated;
}

bool hasDivergentBarrier(const ir::Function& kernel) {
  std::optional<analysis::Uniformity> uniformity;
  for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
    for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
      if (!isBarrier(instruction)) continue;
      if (!uniformity) uniformity = analysis::analyzeUniformity(kernel);
      if (uniformity->blocks[block] == analysis::Variance::Varying) return true;
    }
  }
  return false;
}

class Gatherer {
 public:
  Gatherer(const ir::Module& module, ir::Function& kernel) : module_(module), kernel_(kernel) {}

  void run() {
    const std::vector<BlockId> sites = isolateAll(kernel_, isBarrier);
    const BlockId start = ir::splitBlock(kernel_, 0, 0);
    const size_t ownBlocks = kernel_.blocks.size();
    meeting_ = kernel_.addBlock({.label = "barrier"});
    const BlockId dispatch = kernel_.addBlock({.label = "resume"});
    resume_ = builderAt(0).temporary("resume_at", Type::U32);
    vote_ = builderAt(0).temporary("vote", Type::Pred);
    votes_ = builderAt(0).temporary("votes", Type::U32);

    suspend(0, addResumePoint(start), Operand::immediate(0));
    kernel_.blocks[0].terminator = Terminator::jump(dispatch);
    // A thread that ends leaves from the dispatch too, so that its last stores precede the barrier.
    const uint32_t finished = addResumePoint(kernel_.addBlock());
    for (BlockId block = 0; block < ownBlocks; ++block) {
      if (kernel_.blocks[block].terminator.targets.empty())
        suspend(block, finished, Operand::immediate(0));
    }
    bool reduces = false;
    for (const BlockId site : sites) reduces |= replaceBarrier(site);

    const Operand id = Operand::immediate(0);
    if (reduces) {
      builderAt(meeting_).emit({"bar", {Modifier::Red, Modifier::Popc}, {Type::U32}},
                               {votes_, id, vote_});
    } else {
      builderAt(meeting_).emit({"bar", {Modifier::Sync}}, {id});
    }
    kernel_.blocks[meeting_].terminator = Terminator::jump(dispatch);
    kernel_.blocks[dispatch].terminator = {Terminator::Kind::Table, resume_, resumePoints_};
    ir::removeUnreachableBlocks(kernel_);
  }

 private:
  ir::Builder builderAt(BlockId block) {
    return {module_, kernel_, kernel_.blocks[block].instructions, kernel_.location};
  }

  uint32_t addResumePoint(BlockId block) {
    resumePoints_.push_back(block);
    return static_cast<uint32_t>(resumePoints_.size() - 1);
  }

  void suspend(BlockId block, uint32_t resumePoint, const Operand& vote) {
    builderAt(block).copy(resume_, Operand::immediate(resumePoint));
    builderAt(block).copy(vote_, vote);
    kernel_.blocks[block].terminator = Terminator::jump(meeting_);
  }

  /// Returns whether it was a reduction.
  bool replaceBarrier(BlockId site) {
    const ir::Instruction barrier = std::move(kernel_.blocks[site].instructions[0]);
    kernel_.blocks[site].instructions.clear();
    const BlockId after = ir::splitBlock(kernel_, site, 0);
    const bool reduces = barrier.is(ir::Opcode::BarRed);
    // All are true when none is false.
    Operand vote = reduces ? barrier.operands[2] : Operand::immediate(0);
    vote.negated = vote.negated != barrier.has(Modifier::And);
    suspend(site, addResumePoint(after), vote);
    if (barrier.has(Modifier::Popc)) {
      builderAt(after).emit({"mov", {}, {Type::U32}}, {barrier.operands[0], votes_});
    } else if (reduces) {
      builderAt(after).emit(
          {"setp", {barrier.has(Modifier::And) ? Modifier::Eq : Modifier::Ne}, {Type::U32}},
          {barrier.operands[0], votes_, Operand::immediate(0)});
    }
    return reduces;
  }

  const ir::Module& module_;
  ir::Function& kernel_;
  BlockId meeting_ = 0;
  std::vector<BlockId> resumePoints_;
  Operand resume_;
  Operand vote_;
  Operand votes_;
};

}  // namespace

void gatherDivergentBarriers(ir::Module& module) {
  ir::Function& kernel = module.functions[0];
  isolateAll(kernel, [](const ir::Instruction& i) { return i.isCollective() && i.guard; });
  if (hasDivergentBarrier(kernel)) Gatherer(module, kernel).run();
}

}  // namespace ptxvk::passes
