// For each of the 16 barriers, shared memory holds a bit for each warp that arrived in an earlier
// round and has not been released, one for each that arrives in this round, and the sum of the
// votes of those that are released. One more word has a bit for each warp that has not finished.

#include "translator/ptx/passes/count_arrivals.h"
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Operand;
using ir::Type;

constexpr uint64_t kBarriers = 16;
constexpr uint64_t kEntryBytes = 12;
constexpr uint64_t kLiveWarpsAt = kEntryBytes * kBarriers;

void synchronize(ir::Builder& builder) { builder.emit({"bar", {Modifier::Sync}}, {number(0)}); }

ir::Instruction& clear(ir::Builder& builder, const Operand& address) {
  return builder.emit({"st", {Modifier::Shared}, {Type::U32}}, {address, number(0)});
}

/// The lowest `count` of the bits that are set in a word, or all if it has fewer.
Operand lowestOf(ir::Builder& builder, const Operand& bits, const Operand& count) {
  const Operand next = builder.compute(
      "fns", Type::B32, {bits, number(0), builder.compute("add", Type::U32, {count, number(1)})});
  const Operand below = builder.compute(
      "sub", Type::U32, {builder.compute("shl", Type::B32, {number(1), next}), number(1)});
  return builder.compute("and", Type::B32, {bits, below});
}

}  // namespace

ir::VariableId prepareArrivalCounts(ir::Module& module, ir::Builder& builder) {
  const ir::VariableId counts = module.addVariable({.name = "barriers",
                                                    .space = ir::Space::Shared,
                                                    .type = Type::U32,
                                                    .elements = kLiveWarpsAt / 4 + 1,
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
  const Operand warp = special(ir::Special::WarpId);
  const Operand ownBit =
      builder.compute("shl", Type::B32, {number(1), builder.compute("mov", Type::U32, {warp})});
  const Operand entry = builder.compute(
      "barrier", {"mad", {Modifier::Lo}, {Type::U32}},
      {builder.compute("and", Type::B32, {arrival.id, number(kBarriers - 1)}), number(kEntryBytes),
       builder.compute("mov", Type::U32, {Operand::variable(counts)})});
  const Operand earlierAt = Operand::address(entry);
  const Operand newAt = Operand::address(entry, 4);
  const Operand votesAt = Operand::address(entry, 8);
  const Operand liveAt = Operand::address(Operand::variable(counts), kLiveWarpsAt);
  const auto both = [&](const Operand& a, const Operand& b) {
    return builder.compute("and", Type::Pred, {a, b});
  };
  const auto bits = [&](std::string_view operation, const Operand& a, const Operand& b) {
    return builder.compute(operation, Type::B32, {a, b});
  };

  const ir::Mnemonic setBit{"red", {Modifier::Shared, Modifier::Or}, {Type::B32}};
  const Operand arrives = both(arrival.isNew, negation(arrival.hasFinished));
  const Operand takesPart = builder.compute("or", Type::Pred, {arrives, arrival.waits});
  builder.emit(setBit, {newAt, ownBit}).guard = arrives;
  builder.emit(setBit, {liveAt, ownBit}).guard = negation(arrival.hasFinished);
  synchronize(builder);

  // If more warps have come than the barrier is for, those that came first are released.
  const Operand earlier = load("earlier", earlierAt);
  const Operand latest = load("latest", newAt);
  const Operand arrived = bits("or", earlier, latest);
  const Operand isForAll = test(Modifier::Eq, arrival.count, number(0));
  const Operand wanted = builder.compute(
      "selp", Type::U32, {number(32), bits("shr", arrival.count, number(5)), isForAll});
  const Operand first = lowestOf(builder, earlier, wanted);
  const Operand chosen =
      bits("or", first,
           lowestOf(builder, latest,
                    builder.compute("sub", Type::U32,
                                    {wanted, builder.compute("popc", Type::B32, {first})})));
  const Operand live = load("live", liveAt);
  const Operand isFull = test(Modifier::Ge, builder.compute("popc", Type::B32, {arrived}), wanted);
  builder.copy(isFull, test(Modifier::Eq, bits("and", arrived, live), live)).guard = isForAll;
  const Operand released = builder.compute("selp", Type::B32, {chosen, number(0), isFull});
  const Operand completes =
      both(takesPart, test(Modifier::Ne, bits("and", released, ownBit), number(0)));
  builder.emit({"red", {Modifier::Shared, Modifier::Add}, {Type::U32}}, {votesAt, number(1)})
      .guard = both(completes, arrival.vote);
  synchronize(builder);

  builder.copy(arrival.votes, load("sum", votesAt));
  builder.emit({"st", {Modifier::Shared}, {Type::U32}}, {earlierAt, bits("xor", arrived, released)})
      .guard = takesPart;
  clear(builder, newAt).guard = takesPart;
  clear(builder, liveAt);
  builder.copy(arrival.isNew, number(0));
  const Operand mayGoOn = builder.compute("or", Type::Pred, {completes, negation(arrival.waits)});
  // A release of warps that have only arrived is progress too.
  const Operand advances = builder.compute("or", Type::Pred, {mayGoOn, isFull});
  const Operand anyMay = builder.compute(
      "any_may_go_on", {"bar", {Modifier::Red, Modifier::Or}, {Type::Pred}}, {number(0), advances});
  clear(builder, votesAt).guard = completes;
  return {mayGoOn, negation(anyMay)};
}

}  // namespace ptxvk::passes
