#include "translator/ptx/passes/lane_meeting.h"

#include <algorithm>

#include "translator/ptx/analysis/member_masks.h"
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {
namespace {

using ir::BlockId;
using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Terminator;
using ir::Type;

Operand newWord(ir::Function& function, const char* name) {
  Operand word = Operand::reg(function.addRegister(name, Type::U32));
  word.type = Type::U32;
  return word;
}

Operand test(ir::Builder& builder, std::string_view name, Modifier comparison, const Operand& a,
             const Operand& b) {
  return builder.compute(name, {"setp", {comparison}, {Type::U32}}, {a, b});
}

Operand ballot(ir::Builder& builder, std::string_view name, const Operand& predicate) {
  return builder.compute(name, {"vote", {Modifier::Ballot}, {Type::B32}}, {predicate});
}

}  // namespace

LaneMeeting::LaneMeeting(const ir::Module& module, ir::Function& kernel)
    : state(newWord(kernel, "%lane_state")),
      resumeAt(newWord(kernel, "%resume_at")),
      module_(module),
      kernel_(kernel),
      mask_(newWord(kernel, "%member_mask")) {}

ir::Builder LaneMeeting::builderAt(BlockId block) {
  return {module_, kernel_, kernel_.blocks[block].instructions, kernel_.location};
}

Operand LaneMeeting::slot(size_t index, Type type) {
  if (type != Type::Pred) type = ir::integerType(ir::TypeKind::Bits, ir::widthOf(type));
  const auto [entry, isNew] = slots_.try_emplace({index, type});
  if (isNew) entry->second = builderAt(0).temporary(index == 0 ? "outcome" : "offered", type);
  return entry->second;
}

/// Some instructions of a kind take the optional predicate, and some do not.
Operand LaneMeeting::resultsOf(const ir::Instruction& wait) {
  Operand value = slot(0, wait.operands[0].members()[0].type);
  if (!wait.is(Opcode::Shfl) && !wait.is(Opcode::Elect) &&
      !(wait.is(Opcode::Match) && wait.has(Modifier::All)))
    return value;
  return {.kind = Operand::Kind::Pair, .elements = {value, slot(0, Type::Pred)}};
}

void LaneMeeting::setMask(ir::Builder& builder, const Operand& mask) {
  builder.copy(mask_, mask);
  hasMasks_ = true;
  areMasksWhole_ &= mask.isImmediate() && mask.value == UINT32_MAX;
}

void LaneMeeting::arriveToConverge(ir::Builder before) {
  setMask(before, number(UINT32_MAX));
  before.copy(state, number(kConverging));
}

void LaneMeeting::arriveAtJoin(ir::Builder before) {
  hasJoins_ = true;
  before.copy(state, number(kAtJoin));
}

void LaneMeeting::arrive(ir::Builder before, ir::Builder after, const ir::Instruction& wait) {
  const bool hasMask = wait.has(ir::Effect::WarpCollective);
  setMask(before, hasMask ? wait.operands.back() : number(UINT32_MAX));
  std::vector<Operand> operands = wait.operands;
  if (hasMask) operands.back() = mask_;
  for (size_t i = wait.hasResult() ? 1 : 0; i < operands.size() - (hasMask ? 1 : 0); ++i) {
    operands[i] = slot(i + 1, wait.operands[i].type);
    before.copy(operands[i], wait.operands[i]);
  }
  if (wait.hasResult()) {
    operands[0] = resultsOf(wait);
    const std::span<const Operand> results = wait.operands[0].members();
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].isRegister()) after.copy(results[i], operands[0].members()[i]);
    }
  }
  const auto kind = static_cast<size_t>(
      std::ranges::find_if(operations_,
                           [&](const auto& i) { return analysis::areAlike(i, wait); }) -
      operations_.begin());
  if (kind == operations_.size())
    ir::Builder(module_, kernel_, operations_, wait.location).emit(wait.mnemonic(), operands);
  before.copy(state, number(kFirstOperation + kind));
}

Operand LaneMeeting::findLiveLanes(ir::Builder& builder) const {
  return ballot(builder, "live_lanes",
                test(builder, "is_live", Modifier::Ne, state, number(kFinished)));
}

/// An operation is complete once all its live members wait at one of its kind, with the same mask.
/// Each lane compares itself with the last of its members, and counts those that did likewise.
Operand LaneMeeting::findComplete(ir::Builder& builder, const Operand& live) const {
  const Operand members = areMasksWhole_ ? live : builder.compute("and", Type::B32, {mask_, live});
  const Operand leader = builder.compute("leader", {"bfind", {}, {Type::U32}}, {members});
  const Operand waits = test(builder, "waits", Modifier::Ge, state, number(kConverging));
  const auto agreesOn = [&](const Operand& own, const Operand& agreesSoFar) {
    const Operand leaders = builder.compute("leaders", {"shfl", {Modifier::Idx}, {Type::B32}},
                                            {own, leader, number(31)});
    return builder.compute("agrees", {"setp", {Modifier::Eq, Modifier::And}, {Type::U32}},
                           {own, leaders, agreesSoFar});
  };
  const Operand agrees = agreesOn(state, waits);
  Operand peers = ballot(builder, "peers", areMasksWhole_ ? agrees : agreesOn(mask_, agrees));
  for (uint32_t bit = 1; bit < 32 && !areMasksWhole_; bit *= 2) {
    const Operand isSet = test(builder, "is_set", Modifier::Ne,
                               builder.compute("and", Type::B32, {leader, number(bit)}), number(0));
    const Operand ones = ballot(builder, "ones", isSet);
    const Operand alike = builder.compute("selp", Type::B32,
                                          {ones, builder.compute("not", Type::B32, {ones}), isSet});
    peers = builder.compute("peers", {"and", {}, {Type::B32}}, {peers, alike});
  }
  return builder.compute("goes_on", {"setp", {Modifier::Eq, Modifier::And}, {Type::U32}},
                         {builder.compute("and", Type::B32, {members, peers}), members, waits});
}

/// If no lane can run, those at the earliest place go on, as they would in structured code.
BlockId LaneMeeting::releaseIfStuck(BlockId block, const Operand& live, const Operand& goesOn) {
  const BlockId release = kernel_.addBlock({.label = "stuck"});
  const BlockId rest = kernel_.addBlock();
  ir::Builder builder = builderAt(block);
  const Operand runs =
      builder.compute("can_run", {"setp", {Modifier::Eq, Modifier::Or}, {Type::U32}},
                      {state, number(kReady), goesOn});
  const Operand isStuck =
      builder.compute("is_stuck", {"setp", {Modifier::Eq, Modifier::And}, {Type::U32}},
                      {ballot(builder, "running", runs), number(0),
                       test(builder, "any", Modifier::Ne, live, number(0))});
  kernel_.blocks[block].terminator = Terminator::branch(isStuck, release, rest);

  ir::Builder stuck = builderAt(release);
  const Operand isLive = test(stuck, "is_live", Modifier::Ne, state, number(kFinished));
  const Operand earliest = stuck.compute(
      "earliest", {"redux", {Modifier::Sync, Modifier::Max}, {Type::U32}},
      {stuck.compute("selp", Type::U32, {resumeAt, number(0), isLive}), number(UINT32_MAX)});
  stuck.emit({"setp", {Modifier::Eq, Modifier::And}, {Type::U32}},
             {goesOn, resumeAt, earliest, isLive});
  kernel_.blocks[release].terminator = Terminator::jump(rest);
  return rest;
}

/// A barrier leads straight to `next`, so that a warp that is resumed after it enters no loop in
/// the middle.
BlockId LaneMeeting::performOperations(BlockId block, const Operand& operation, BlockId next) {
  const BlockId rest = kernel_.addBlock();
  for (size_t kind = 0; kind < operations_.size(); ++kind) {
    ir::Instruction& instruction = operations_[kind];
    const bool isBarrier = instruction.has(ir::Effect::BlockCollective);
    if (!isBarrier && areMasksWhole_)
      instruction.operands.back() = {Operand::Kind::Immediate, Type::U32, false, 0, UINT32_MAX};
    const BlockId arm = kernel_.addBlock(
        {.instructions = {instruction}, .terminator = Terminator::jump(isBarrier ? next : rest)});
    const BlockId otherwise = kernel_.addBlock();
    ir::Builder builder = builderAt(block);
    kernel_.blocks[block].terminator = Terminator::branch(
        test(builder, "is_due", Modifier::Eq, operation, number(kFirstOperation + kind)), arm,
        otherwise);
    block = otherwise;
  }
  kernel_.blocks[block].terminator = Terminator::jump(rest);
  return rest;
}

std::optional<BlockId> LaneMeeting::write(BlockId entry, BlockId next, bool yields) {
  ir::Builder builder = builderAt(entry);
  const Operand spinning =
      yields
          ? ballot(builder, "spinning", test(builder, "spins", Modifier::Eq, state, number(kReady)))
          : Operand{};
  BlockId block = entry;
  if (hasMasks_ || hasJoins_) {
    const Operand live = findLiveLanes(builder);
    const Operand goesOn = hasMasks_
                               ? findComplete(builder, live)
                               : builder.compute("goes_on", {"mov", {}, {Type::Pred}}, {number(0)});
    block = releaseIfStuck(block, live, goesOn);
    ir::Builder release = builderAt(block);
    const Operand operation =
        release.compute("operation", {"selp", {}, {Type::U32}}, {state, number(kReady), goesOn});
    release.emit({"selp", {}, {Type::U32}}, {state, number(kReady), state, goesOn});
    block = performOperations(block, operation, next);
  }
  kernel_.blocks[block].terminator = Terminator::jump(next);
  if (!yields) return std::nullopt;
  const BlockId yield = kernel_.addBlock({.label = "yield", .terminator = Terminator::jump(next)});
  ir::Builder last = builderAt(block);
  kernel_.blocks[block].terminator =
      Terminator::branch(test(last, "must_yield", Modifier::Ne, spinning, number(0)), yield, next);
  return yield;
}

}  // namespace ptxvk::passes
