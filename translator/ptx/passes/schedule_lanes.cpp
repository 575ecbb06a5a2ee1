#include "translator/ptx/passes/schedule_lanes.h"

#include <algorithm>
#include <set>

#include "translator/ptx/analysis/liveness.h"
#include "translator/ptx/analysis/waiting_regions.h"
#include "translator/ptx/passes/coalesce_registers.h"
#include "translator/ptx/passes/fold_member_masks.h"
#include "translator/ptx/passes/lane_meeting.h"
#include "translator/ptx/passes/missed_meetings.h"
#include "translator/ptx/passes/operands.h"
#include "translator/ptx/passes/synchronize_warps.h"
#include "translator/target/target.h"

namespace ptxvk::passes {
namespace {

using ir::BlockId;
using ir::Modifier;
using ir::Operand;
using ir::Terminator;
using ir::Type;

/// The iterations after which a loop that is most likely a search lets other threads run.
constexpr uint32_t kPatience = 256;

/// With more places to resume at, a driver spills thousands of registers or runs out of memory.
/// Such a kernel schedules only the likely meetings, and reports a fault if another was needed.
constexpr size_t kMostStops = 256;

/// What makes lanes stop in a block, or on the way out of it.
struct Stops {
  /// Before sm_70, lanes that a branch has parted wait here for those that spin.
  bool isJoin = false;
  enum class Wait : uint8_t { None, UnlessAllHere, Always } wait = Wait::None;
  /// The headers of spin loops that it leads back to, and whether each loop is a wait.
  std::map<BlockId, bool> backEdges;
};

class RegionScheduler {
 public:
  RegionScheduler(ir::Module& module, const std::vector<BlockId>& blocks,
                  const MissedMeetings* missed)
      : module_(module),
        kernel_(module.functions[0]),
        blocks_(blocks),
        isInside_(blocks.begin(), blocks.end()),
        meeting_(module, kernel_),
        missed_(missed) {}

  std::optional<BlockId> run(const std::vector<Stops>& stops, bool yields) {
    const auto ownBlocks = static_cast<BlockId>(kernel_.blocks.size());
    header_ = kernel_.addBlock({.label = "schedule"});
    meetingBlock_ = kernel_.addBlock({.label = "meet"});
    ir::Builder header = builderAt(header_);
    live_ = meeting_.findLiveLanes(header);
    const Operand allFinished = test(header, "all_finished", Modifier::Eq, live_, number(0));
    rounds_ = header.temporary("rounds", Type::U32);

    bool spins = false;
    for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
      leave(*block, stops[*block].backEdges);
      if (stops[*block].wait != Stops::Wait::None) wait(*block, stops[*block].wait);
      if (stops[*block].isJoin) join(*block);
      spins |= !stops[*block].backEdges.empty();
    }
    for (BlockId block = 0; block < ownBlocks; ++block) {
      if (!isInside_.contains(block)) enterFrom(block);
    }

    const BlockId resume = addTable(resumePoints_);
    const BlockId check = kernel_.addBlock();
    ir::Builder builder = builderAt(check);
    kernel_.blocks[check].terminator = Terminator::branch(
        test(builder, "is_ready", Modifier::Eq, meeting_.state, number(LaneMeeting::kReady)),
        resume, meetingBlock_);
    const BlockId end = addTable(exits_);
    kernel_.blocks[header_].terminator = Terminator::branch(allFinished, end, check);
    return meeting_.write(meetingBlock_, header_, yields && spins);
  }

 private:
  ir::Builder builderAt(BlockId block) {
    return {module_, kernel_, kernel_.blocks[block].instructions, kernel_.location};
  }

  static Operand test(ir::Builder& builder, std::string_view name, Modifier comparison,
                      const Operand& a, const Operand& b) {
    return builder.compute(name, {"setp", {comparison}, {Type::U32}}, {a, b});
  }

  BlockId addTable(const std::vector<BlockId>& targets) {
    if (targets.empty()) return kernel_.addBlock();
    if (targets.size() == 1) return kernel_.addBlock({.terminator = Terminator::jump(targets[0])});
    return kernel_.addBlock({.terminator = {Terminator::Kind::Table, meeting_.resumeAt, targets}});
  }

  /// A block that notes one of `places` for a lane to go on at, and leads to `next`.
  BlockId note(std::vector<BlockId>& places, BlockId place, BlockId next) {
    const auto index = static_cast<size_t>(std::ranges::find(places, place) - places.begin());
    if (index == places.size()) places.push_back(place);
    const BlockId block = kernel_.addBlock({.terminator = Terminator::jump(next)});
    builderAt(block).copy(meeting_.resumeAt, number(index));
    return block;
  }

  BlockId suspend(BlockId resumePoint) { return note(resumePoints_, resumePoint, meetingBlock_); }

  BlockId finish(BlockId exit) {
    const BlockId block = note(exits_, exit, meetingBlock_);
    builderAt(block).copy(meeting_.state, number(LaneMeeting::kFinished));
    return block;
  }

  void enterFrom(BlockId block) {
    // New blocks may move this one.
    const size_t count = kernel_.blocks[block].terminator.targets.size();
    for (size_t i = 0; i < count; ++i) {
      const BlockId target = kernel_.blocks[block].terminator.targets[i];
      if (!isInside_.contains(target)) continue;
      const BlockId entry = note(resumePoints_, target, header_);
      builderAt(entry).copy(meeting_.state, number(LaneMeeting::kReady));
      builderAt(entry).copy(rounds_, number(0));
      kernel_.blocks[block].terminator.targets[i] = entry;
    }
  }

  void leave(BlockId block, const std::map<BlockId, bool>& backEdges) {
    std::vector<BlockId> targets = kernel_.blocks[block].terminator.targets;
    if (targets.empty()) {
      if (!end_) end_ = kernel_.addBlock();
      const BlockId last = finish(*end_);
      kernel_.blocks[block].terminator = Terminator::jump(last);
      return;
    }
    for (BlockId& target : targets) {
      if (!isInside_.contains(target)) {
        target = finish(target);
      } else if (const auto edge = backEdges.find(target); edge != backEdges.end()) {
        target = edge->second ? suspend(target) : suspendNowAndThen(target);
      }
    }
    kernel_.blocks[block].terminator.targets = std::move(targets);
  }

  BlockId suspendNowAndThen(BlockId header) {
    const BlockId pause = suspend(header);
    const BlockId block = kernel_.addBlock();
    ir::Builder builder = builderAt(block);
    builder.emit({"add", {}, {Type::U32}}, {rounds_, rounds_, number(1)});
    const Operand phase = builder.compute("and", Type::B32, {rounds_, number(kPatience - 1)});
    kernel_.blocks[block].terminator =
        Terminator::branch(test(builder, "pauses", Modifier::Eq, phase, number(0)), pause, header);
    return block;
  }

  void join(BlockId block) {
    const BlockId stop = suspend(ir::splitBlock(kernel_, block, 0));
    meeting_.arriveAtJoin(builderAt(stop));
    kernel_.blocks[block].terminator = Terminator::jump(stop);
  }

  /// An operation whose members are all there needs no meeting. The parts of an aligned instruction
  /// run in place in any case, once the warp is together.
  void wait(BlockId block, Stops::Wait kind) {
    const ir::Instruction operation =
        *std::ranges::find_if(kernel_.blocks[block].instructions, analysis::waitsForLanes);
    const bool isAligned = operation.awaits == ir::Awaits::WholeWarp;
    const BlockId rest = ir::splitBlock(kernel_, block, isAligned ? 0 : 1);
    const BlockId resumed =
        isAligned ? rest : kernel_.addBlock({.terminator = Terminator::jump(rest)});
    const BlockId stop = suspend(resumed);
    isAligned ? meeting_.arriveToConverge(builderAt(stop))
              : meeting_.arrive(builderAt(stop), builderAt(resumed), operation);
    const bool isAlways = kind == Stops::Wait::Always;
    if (isAlways) kernel_.blocks[block].instructions.clear();
    const BlockId inPlace = isAligned || isAlways ? rest : ir::splitBlock(kernel_, block, 0);
    ir::Builder builder = builderAt(block);
    if (const auto awaited = MissedMeetings::membersOf(operation); awaited && missed_ != nullptr)
      missed_->watch(builder, *awaited, live_);
    if (isAlways) {
      kernel_.blocks[block].terminator = Terminator::jump(stop);
      return;
    }
    const Operand members = builder.compute("members", {"and", {}, {Type::B32}},
                                            {live_, isAligned ? live_ : operation.operands.back()});
    const Operand here =
        builder.compute("and", Type::B32, {members, builder.compute("activemask", Type::B32, {})});
    kernel_.blocks[block].terminator = Terminator::branch(
        test(builder, "all_are_here", Modifier::Eq, here, members), inPlace, stop);
  }

  ir::Module& module_;
  ir::Function& kernel_;
  const std::vector<BlockId>& blocks_;
  const std::set<BlockId> isInside_;
  LaneMeeting meeting_;
  /// Null unless some meetings are left unscheduled.
  const MissedMeetings* missed_;
  BlockId header_ = 0;
  BlockId meetingBlock_ = 0;
  std::optional<BlockId> end_;
  /// The lanes that had not finished when this turn began.
  Operand live_;
  Operand rounds_;
  /// The last first. A loop with several ways in then keeps its header in the structured code.
  std::vector<BlockId> resumePoints_;
  std::vector<BlockId> exits_;
};

std::vector<Stops> findStops(const ir::Module& module, const analysis::LoopNest& nest,
                             const analysis::Waits& waits) {
  const ir::Function& kernel = module.functions[0];
  const bool isLockstep = module.architecture < 70;
  std::vector<Stops> stops(kernel.blocks.size());
  for (BlockId block = 0; block < stops.size(); ++block) {
    for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
      if (instruction.has(ir::Effect::BlockCollective)) {
        stops[block].wait = Stops::Wait::Always;
      } else if (!isLockstep && analysis::waitsForLanes(instruction) &&
                 !waits.inStep.contains(&instruction)) {
        stops[block].wait = waits.masks.at(&instruction).isAgreed ? Stops::Wait::UnlessAllHere
                                                                  : Stops::Wait::Always;
      }
    }
  }
  for (const analysis::SpinLoop& spin : waits.spins) {
    const analysis::LoopNest::Loop& loop = nest.loops[spin.loop];
    for (const BlockId block : nest.blocksOf(loop)) {
      for (const BlockId next : nest.graph[block]) {
        if (std::ranges::count(loop.headers, next) != 0) stops[block].backEdges[next] = spin.isWait;
      }
    }
  }
  const std::vector<BlockId> postDominators = analysis::immediatePostDominators(nest.graph);
  for (const BlockId branch : isLockstep ? waits.branches : std::vector<BlockId>{}) {
    if (postDominators[branch] != analysis::kNoNode) stops[postDominators[branch]].isJoin = true;
  }
  return stops;
}

size_t countStops(const std::vector<std::vector<BlockId>>& regions,
                  const std::vector<Stops>& stops) {
  size_t count = 0;
  for (const std::vector<BlockId>& region : regions) {
    for (const BlockId block : region) count += stops[block].wait != Stops::Wait::None ? 1 : 0;
  }
  return count;
}

void coalesceCarriedRegisters(ir::Function& kernel,
                              const std::vector<std::vector<BlockId>>& regions,
                              const std::vector<Stops>& stops) {
  const auto live = analysis::liveOnEntry(kernel);
  std::set<ir::RegisterId> carried;
  for (const std::vector<BlockId>& region : regions) {
    for (const BlockId block : region) {
      if (stops[block].wait != Stops::Wait::None)
        carried.insert(live[block].begin(), live[block].end());
    }
  }
  coalesceRegisters(kernel, carried);
}

analysis::Progress progressOn(const Target& target, const ir::Function& kernel) {
  // Barriers with thread counts open only when the whole block has met.
  bool takesTurns = target.runsSubgroupsInTurns;
  ir::forEachInstruction(kernel, [&](const ir::Instruction& i) {
    takesTurns |= i.has(ir::Effect::BlockCollective) && i.threadCount() != nullptr;
  });
  return takesTurns                              ? analysis::Progress::None
         : target.subgroupSize > target.warpSize ? analysis::Progress::OtherSubgroups
                                                 : analysis::Progress::OtherWarps;
}

bool mayWait(const ir::Module& module) {
  bool hasWarpWait = false;
  ir::forEachInstruction(module.functions[0], [&](const ir::Instruction& i) {
    hasWarpWait |= i.has(ir::Effect::WarpCollective) && analysis::waitsForLanes(i);
  });
  return (hasWarpWait && module.architecture >= 70) || analysis::findPollingFunctions(module)[0];
}

/// A kernel with a warp operation gets subgroups of the target's size. Any other might get wider
/// ones, which a spinning warp would share.
void fixSubgroupSize(ir::Module& module) {
  ir::Function& kernel = module.functions[0];
  ir::Builder builder(module, kernel, kernel.blocks[0].instructions, kernel.location);
  keepLanesInStep(builder, true);
}

analysis::Waits findFewestWaits(const ir::Module& module, const analysis::LoopNest& nest,
                                analysis::Progress progress, bool suitsAnyBlockWidth,
                                Schedule& schedule) {
  analysis::Waits waits = analysis::findWaits(module, nest, progress, false);
  if (!waits.needsScheduling() || suitsAnyBlockWidth) return waits;
  analysis::Waits fewer = analysis::findWaits(module, nest, progress, true);
  schedule.needsWholeWarpsInRows =
      fewer.rendezvous != waits.rendezvous || fewer.spins.size() != waits.spins.size();
  return fewer;
}

}  // namespace

Schedule scheduleLanes(ir::Module& module, const Target& target,
                       const TranslationOptions& options) {
  ir::Function& kernel = module.functions[0];
  ir::isolateInstructions(kernel,
                          [](const ir::Instruction& i) { return i.isCollective() && i.guard; });
  Schedule schedule;
  if (!mayWait(module)) return schedule;
  foldMemberMasks(kernel);
  ir::isolateInstructions(
      kernel, [](const ir::Instruction& i) { return i.has(ir::Effect::BlockCollective); });
  // A region needs a block before it.
  ir::splitBlock(kernel, 0, 0);

  const analysis::Progress progress = progressOn(target, kernel);
  analysis::Waits waits = findFewestWaits(module, analysis::LoopNest(kernel), progress,
                                          options.suitsAnyBlockWidth, schedule);
  if (!waits.harmlessSpins.empty() && target.subgroupSize >= target.warpSize)
    fixSubgroupSize(module);
  if (!waits.needsScheduling()) return schedule;

  ir::isolateInstructions(kernel, [](const ir::Instruction& i) {
    return i.has(ir::Effect::WarpCollective) && analysis::waitsForLanes(i) &&
           i.awaits == ir::Awaits::Members;
  });
  const analysis::LoopNest nest(kernel);
  waits = analysis::findWaits(module, nest, progress, schedule.needsWholeWarpsInRows);
  std::vector<std::vector<BlockId>> regions = analysis::findWaitingRegions(kernel, nest, waits);
  const std::vector<Stops> stops = findStops(module, nest, waits);
  const bool isLimited = options.math != MathMode::Exact && countStops(regions, stops) > kMostStops;
  if (isLimited) {
    analysis::keepBalancedRendezvous(kernel, nest, waits);
    regions = analysis::findWaitingRegions(kernel, nest, waits);
  }
  coalesceCarriedRegisters(kernel, regions, stops);
  std::optional<MissedMeetings> missed;
  if (isLimited) {
    std::set<BlockId> scheduled;
    for (const std::vector<BlockId>& region : regions)
      scheduled.insert(region.begin(), region.end());
    missed.emplace(module).watchOutside(scheduled);
  }
  for (const std::vector<BlockId>& region : regions) {
    RegionScheduler scheduler(module, region, missed ? &*missed : nullptr);
    if (const auto yield = scheduler.run(stops, progress == analysis::Progress::None))
      schedule.yields.push_back(*yield);
  }
  if (missed) missed->reportAtExit();
  return schedule;
}

}  // namespace ptxvk::passes
