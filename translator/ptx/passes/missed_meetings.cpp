#include "translator/ptx/passes/missed_meetings.h"

#include "translator/ptx/analysis/loops.h"
#include "translator/ptx/analysis/member_masks.h"
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {

using ir::Modifier;
using ir::Operand;
using ir::Type;

MissedMeetings::MissedMeetings(ir::Module& module) : module_(module), kernel_(module.functions[0]) {
  ir::Builder entry = builderAt(0);
  missed_ = entry.temporary("missed_lanes", Type::B32);
  late_ = entry.temporary("late_lanes", Type::B32);
  entry.copy(missed_, number(0));
  entry.copy(late_, number(0));
}

ir::Builder MissedMeetings::builderAt(ir::BlockId block) {
  return {module_, kernel_, kernel_.blocks[block].instructions, kernel_.location};
}

std::optional<Operand> MissedMeetings::membersOf(const ir::Instruction& instruction) {
  if (!instruction.has(ir::Effect::WarpCollective) || !analysis::waitsForLanes(instruction))
    return std::nullopt;
  const bool isAligned =
      instruction.awaits == ir::Awaits::WholeWarp || instruction.has(Modifier::Aligned);
  return isAligned ? number(UINT32_MAX) : instruction.operands.back();
}

void MissedMeetings::watch(ir::Builder& builder, const Operand& members,
                           const Operand& present) const {
  const Operand here = builder.compute("and", Type::B32, {members, present});
  builder.emit({"or", {}, {Type::B32}},
               {late_, late_, builder.compute("and", Type::B32, {missed_, here})});
  builder.emit({"or", {}, {Type::B32}},
               {missed_, missed_, builder.compute("xor", Type::B32, {members, here})});
}

void MissedMeetings::watchOutside(const std::set<ir::BlockId>& scheduled) {
  const analysis::LoopNest nest(kernel_);
  std::vector<uint32_t> entries(kernel_.blocks.size());
  for (const ir::Block& block : kernel_.blocks) {
    for (const ir::BlockId target : block.terminator.targets) ++entries[target];
  }
  // The constant mask that was last watched on the way to each block, if no branch came since.
  std::vector<std::optional<uint64_t>> watchedBefore(kernel_.blocks.size());
  for (const ir::BlockId id : nest.order) {
    if (scheduled.contains(id)) continue;
    ir::Block& block = kernel_.blocks[id];
    std::optional<uint64_t> watched = watchedBefore[id];
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      ir::Builder builder(module_, kernel_, block.instructions, instruction.location);
      if (const std::optional<Operand> members = membersOf(instruction)) {
        const auto constant =
            members->is(Operand::Kind::Immediate) ? std::optional(members->value) : std::nullopt;
        if (!constant || constant != watched)
          watch(builder, *members, builder.compute("activemask", Type::B32, {}));
        watched = constant;
      }
      builder.append(std::move(instruction));
    }
    const std::vector<ir::BlockId>& targets = block.terminator.targets;
    if (targets.size() == 1 && entries[targets[0]] == 1) watchedBefore[targets[0]] = watched;
  }
}

void MissedMeetings::reportAtExit() {
  const ir::BlockId last = kernel_.addBlock({.label = "check_meetings"});
  for (ir::BlockId id = 0; id < last; ++id) {
    ir::Terminator& terminator = kernel_.blocks[id].terminator;
    if (terminator.targets.empty()) terminator = ir::Terminator::jump(last);
  }
  // Each lane in turn tells the others whom it has missed.
  ir::Builder builder = builderAt(last);
  const Operand ownBit = builder.compute("mov", Type::B32, {special(ir::Special::LaneMaskEq)});
  for (uint32_t lane = 0; lane < 32; ++lane) {
    const Operand theirs = builder.compute("theirs", {"shfl", {Modifier::Idx}, {Type::B32}},
                                           {missed_, number(lane), number(31)});
    const Operand missedThis =
        builder.compute("missed_this", {"setp", {Modifier::Ne}, {Type::B32}},
                        {builder.compute("and", Type::B32, {theirs, ownBit}), number(0)});
    const Operand mutual =
        builder.compute("and", Type::B32, {missed_, number(uint64_t{1} << lane)});
    builder.emit({"or", {}, {Type::B32}}, {late_, late_, mutual}).guard = missedThis;
  }
  const Operand isWrong =
      builder.compute("is_wrong", {"setp", {Modifier::Ne}, {Type::B32}}, {late_, number(0)});
  builder.fault(Fault::MissedMeeting).guard = isWrong;
}

}  // namespace ptxvk::passes
