// For each of the 16 barriers, shared memory holds a bit for each warp that has arrived, and the
// sum of their votes. One more word has a bit for each warp that has not finished.

#include "translator/ptx/passes/count_arrivals.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Operand;
using ir::Type;

constexpr uint64_t kBarriers = 16;
constexpr uint64_t kLiveWarpsAt = 8 * kBarriers;

Operand number(uint64_t value) { return Operand::immediate(value); }

Operand negation(Operand predicate) {
  predicate.negated = true;
  return predicate;
}

void synchronize(ir::Builder& builder) { builder.emit({"bar", {Modifier::Sync}}, {number(0)}); }

ir::Instruction& clear(ir::Builder& builder, const Operand& address) {
  return builder.emit({"st", {Modifier::Shared}, {Type::U32}}, {address, number(0)});
}

}  // namespace

ir::VariableId prepareArrivalCounts(ir::Module& module, ir::Builder& builder) {
  const ir::VariableId counts = module.addVariable({.name = "barriers",
                                                    .space = ir::Space::Shared,
                                                    .type = Type::U32,
                                                    .elements = 2 * kBarriers + 1,
                                                    .isArray = true,
                                                    .alignment = 4});
  for (uint64_t at = 0; at <= kLiveWarpsAt; at += 4)
    clear(builder, Operand::address(Operand::variable(counts), at));
  synchronize(builder);
  return counts;
}

Verdict countArrivals(ir::VariableId counts, const Arrival& arrival, ir::Builder& builder) {
  const auto load = [&](std::string_view name, const Operand& address) {
    return builder.compute(name, {"ld", {Modifier::Shared}, {Type::U32}}, {address});
  };
  const auto test = [&](Modifier comparison, const Operand& a, const Operand& b) {
    return builder.compute("holds", {"setp", {comparison}, {Type::U32}}, {a, b});
  };
  const Operand warp = {.kind = Operand::Kind::Special,
                        .id = static_cast<uint32_t>(ir::Special::WarpId)};
  const Operand ownBit =
      builder.compute("shl", Type::B32, {number(1), builder.compute("mov", Type::U32, {warp})});
  const Operand entry =
      builder.compute("barrier", {"mad", {Modifier::Lo}, {Type::U32}},
                      {builder.compute("and", Type::B32, {arrival.id, number(kBarriers - 1)}),
                       number(8), builder.compute("mov", Type::U32, {Operand::variable(counts)})});
  const Operand arrivedAt = Operand::address(entry);
  const Operand votesAt = Operand::address(entry, 4);
  const Operand liveAt = Operand::address(Operand::variable(counts), kLiveWarpsAt);

  const ir::Mnemonic setBit{"red", {Modifier::Shared, Modifier::Or}, {Type::B32}};
  const Operand arrives =
      builder.compute("and", Type::Pred, {arrival.isNew, negation(arrival.hasFinished)});
  builder.emit(setBit, {arrivedAt, ownBit}).guard = arrives;
  const Operand adds = builder.compute("and", Type::Pred, {arrives, arrival.vote});
  builder.emit({"red", {Modifier::Shared, Modifier::Add}, {Type::U32}}, {votesAt, number(1)})
      .guard = adds;
  builder.emit(setBit, {liveAt, ownBit}).guard = negation(arrival.hasFinished);
  synchronize(builder);

  const Operand arrived = load("arrived", arrivedAt);
  const Operand live = load("live", liveAt);
  builder.copy(arrival.votes, load("sum", votesAt));
  const Operand threads =
      builder.compute("shl", Type::B32, {builder.compute("popc", Type::B32, {arrived}), number(5)});
  const Operand allAreHere =
      test(Modifier::Eq, builder.compute("and", Type::B32, {arrived, live}), live);
  const Operand isFull = test(Modifier::Ge, threads, arrival.count);
  const Operand isForAll = test(Modifier::Eq, arrival.count, number(0));
  builder.copy(isFull, allAreHere).guard = isForAll;
  const Operand completes =
      builder.compute("and", Type::Pred, {isFull, negation(arrival.hasFinished)});
  synchronize(builder);

  clear(builder, arrivedAt).guard = completes;
  clear(builder, votesAt).guard = completes;
  clear(builder, liveAt);
  builder.copy(arrival.isNew, number(0));
  const Operand mayGoOn = builder.compute("or", Type::Pred, {completes, negation(arrival.waits)});
  const Operand anyMay = builder.compute(
      "any_may_go_on", {"bar", {Modifier::Red, Modifier::Or}, {Type::Pred}}, {number(0), mayGoOn});
  return {mayGoOn, negation(anyMay)};
}

}  // namespace ptxvk::passes
