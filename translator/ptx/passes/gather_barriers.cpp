#include "translator/ptx/passes/gather_barriers.h"

#include "translator/ptx/analysis/liveness.h"
#include "translator/ptx/analysis/uniformity.h"
#include "translator/ptx/passes/coalesce_registers.h"
#include "translator/ptx/passes/count_arrivals.h"

namespace ptxvk::passes {
namespace {

using ir::BlockId;
using ir::Modifier;
using ir::Operand;
using ir::Terminator;
using ir::Type;

/// In place of the index of a resume point.
constexpr uint32_t kNoMoreBarriers = UINT32_MAX;

bool isBarrier(const ir::Instruction& instruction) {
  return instruction.has(ir::Effect::BlockCollective);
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

bool hasCountedBarrier(const ir::Function& kernel) {
  bool found = false;
  ir::forEachInstruction(kernel, [&](const ir::Instruction& i) {
    found |= isBarrier(i) && i.threadCount() != nullptr;
  });
  return found;
}

class Gatherer {
 public:
  Gatherer(ir::Module& module, bool counts, std::span<const BlockId> yields)
      : module_(module), kernel_(module.functions[0]), counts_(counts), yields_(yields) {}

  void run() {
    const std::vector<BlockId> sites = ir::isolateInstructions(kernel_, isBarrier);
    coalesceCarriedRegisters(sites);
    const BlockId start = ir::splitBlock(kernel_, 0, 0);
    const size_t ownBlocks = kernel_.blocks.size();
    meeting_ = kernel_.addBlock({.label = "barrier"});
    const BlockId dispatch = kernel_.addBlock({.label = "resume"});
    const BlockId end = kernel_.addBlock();
    declareRegisters();

    builderAt(0).copy(resume_, Operand::immediate(addResumePoint(start)));
    kernel_.blocks[0].terminator = Terminator::jump(dispatch);
    // A thread that ends leaves from the dispatch too, so that its last stores precede the barrier.
    for (BlockId block = 0; block < ownBlocks; ++block) {
      if (kernel_.blocks[block].terminator.targets.empty())
        suspend(block, kNoMoreBarriers, nullptr);
    }
    bool reduces = false;
    for (const BlockId site : sites) reduces |= replaceBarrier(site);
    for (const BlockId block : yields_) yield(block);

    kernel_.blocks[meeting_].terminator = Terminator::jump(dispatch);
    counts_ ? releaseByCount() : releaseTogether(reduces);
    // With its one way out at its head, the meeting is never taken for a nest of loops.
    const Operand hasFinished =
        builderAt(dispatch).compute("is_done", {"setp", {Modifier::Eq}, {Type::U32}},
                                    {resume_, Operand::immediate(kNoMoreBarriers)});
    const BlockId table =
        kernel_.addBlock({.terminator = {Terminator::Kind::Table, resume_, resumePoints_}});
    kernel_.blocks[dispatch].terminator = Terminator::branch(hasFinished, end, table);
    ir::removeUnreachableBlocks(kernel_);
  }

 private:
  ir::Builder builderAt(BlockId block) {
    return {module_, kernel_, kernel_.blocks[block].instructions, kernel_.location};
  }

  void coalesceCarriedRegisters(const std::vector<BlockId>& sites) {
    const auto live = analysis::liveOnEntry(kernel_);
    std::set<ir::RegisterId> carried;
    for (const BlockId site : sites) carried.insert(live[site].begin(), live[site].end());
    coalesceRegisters(kernel_, carried);
  }

  void declareRegisters() {
    ir::Builder builder = builderAt(0);
    resume_ = builder.temporary("resume_at", Type::U32);
    stoppedAt_ = counts_ || !yields_.empty() ? builder.temporary("stopped_at", Type::U32) : resume_;
    isYielding_ = builder.temporary("is_yielding", Type::Pred);
    arrival_ = {
        builder.temporary("barrier_id", Type::U32), builder.temporary("thread_count", Type::U32),
        builder.temporary("waits", Type::Pred),     builder.temporary("has_finished", Type::Pred),
        builder.temporary("is_new", Type::Pred),    builder.temporary("vote", Type::Pred),
        builder.temporary("votes", Type::U32)};
  }

  uint32_t addResumePoint(BlockId block) {
    resumePoints_.push_back(block);
    return static_cast<uint32_t>(resumePoints_.size() - 1);
  }

  /// Sends a thread to the meeting, from a barrier or else from its end.
  void suspend(BlockId block, uint32_t resumePoint, const ir::Instruction* barrier) {
    ir::Builder builder = builderAt(block);
    const auto flag = [](bool value) { return Operand::immediate(value ? 1 : 0); };
    Operand vote = flag(false);
    if (barrier != nullptr && barrier->is(ir::Opcode::BarRed)) {
      // All are true when none is false.
      vote = barrier->operands.back();
      vote.negated = vote.negated != barrier->has(Modifier::And);
    }
    builder.copy(arrival_.vote, vote);
    builder.copy(stoppedAt_, Operand::immediate(resumePoint));
    kernel_.blocks[block].terminator = Terminator::jump(meeting_);
    if (!counts_ && yields_.empty()) return;
    builder.copy(isYielding_, flag(false));
    builder.copy(arrival_.isNew, flag(true));
    builder.copy(arrival_.hasFinished, flag(barrier == nullptr));
    builder.copy(arrival_.waits, flag(barrier != nullptr && !barrier->is(ir::Opcode::BarArrive)));
    if (barrier == nullptr) return;
    builder.copy(arrival_.id, barrier->operands[barrier->hasResult() ? 1 : 0]);
    builder.copy(arrival_.count, barrier->threadCount() != nullptr ? *barrier->threadCount()
                                                                   : Operand::immediate(0));
  }

  /// Returns whether it was a reduction.
  bool replaceBarrier(BlockId site) {
    const ir::Instruction barrier = std::move(kernel_.blocks[site].instructions[0]);
    kernel_.blocks[site].instructions.clear();
    const BlockId after = ir::splitBlock(kernel_, site, 0);
    suspend(site, addResumePoint(after), &barrier);
    if (barrier.has(Modifier::Popc)) {
      builderAt(after).emit({"mov", {}, {Type::U32}}, {barrier.operands[0], arrival_.votes});
    } else if (barrier.hasResult()) {
      builderAt(after).emit(
          {"setp", {barrier.has(Modifier::And) ? Modifier::Eq : Modifier::Ne}, {Type::U32}},
          {barrier.operands[0], arrival_.votes, Operand::immediate(0)});
    }
    return barrier.hasResult();
  }

  void yield(BlockId block) {
    suspend(block, addResumePoint(ir::splitBlock(kernel_, block, 0)), nullptr);
    ir::Builder builder = builderAt(block);
    builder.copy(isYielding_, Operand::immediate(1));
    builder.copy(arrival_.isNew, Operand::immediate(0));
    builder.copy(arrival_.hasFinished, Operand::immediate(0));
  }

  /// The barrier opens once no warp has only come to yield.
  void releaseTogether(bool reduces) {
    ir::Builder builder = builderAt(meeting_);
    if (reduces) {
      builder.emit({"bar", {Modifier::Red, Modifier::Popc}, {Type::U32}},
                   {arrival_.votes, Operand::immediate(0), arrival_.vote});
    } else if (yields_.empty()) {
      builder.emit({"bar", {Modifier::Sync}}, {Operand::immediate(0)});
    }
    if (yields_.empty()) return;
    const Operand anyYields =
        builder.compute("any_yields", {"bar", {Modifier::Red, Modifier::Or}, {Type::Pred}},
                        {Operand::immediate(0), isYielding_});
    builder.emit({"selp", {}, {Type::U32}},
                 {resume_, Operand::immediate(addResumePoint(meeting_)), stoppedAt_,
                  builder.compute("and", Type::Pred, {anyYields, arrival_.waits})});
  }

  /// A thread that is held back resumes at the next meeting.
  void releaseByCount() {
    ir::Builder start = builderAt(0);
    const ir::VariableId counts = prepareArrivalCounts(module_, start);
    ir::Builder builder = builderAt(meeting_);
    const auto [mayGoOn, isDeadlocked] = countArrivals(counts, arrival_, builder);
    builder.emit({"selp", {}, {Type::U32}},
                 {resume_, stoppedAt_, Operand::immediate(addResumePoint(meeting_)), mayGoOn});
    builder.fault(Fault::Deadlock).guard = isDeadlocked;
    builder.copy(resume_, Operand::immediate(kNoMoreBarriers)).guard = isDeadlocked;
  }

  ir::Module& module_;
  ir::Function& kernel_;
  const bool counts_;
  const std::span<const BlockId> yields_;
  BlockId meeting_ = 0;
  std::vector<BlockId> resumePoints_;
  Operand resume_;
  Operand stoppedAt_;
  Operand isYielding_;
  Arrival arrival_;
};

}  // namespace

void gatherDivergentBarriers(ir::Module& module, std::span<const uint32_t> yields) {
  const ir::Function& kernel = module.functions[0];
  const bool counts = hasCountedBarrier(kernel);
  if (counts || !yields.empty() || hasDivergentBarrier(kernel))
    Gatherer(module, counts, yields).run();
}

}  // namespace ptxvk::passes
