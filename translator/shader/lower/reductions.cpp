#include "translator/shader/lower/reductions.h"

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

Value shuffle(Value lane, Value offered) {
  Builder& out = *lane.builder;
  if (!offered.type().isWide()) return out.add(Op::Shuffle, offered.type(), {lane, offered});
  const Value low = shuffle(lane, offered.to(kU32));
  return joinWords(low, shuffle(lane, (offered >> 32).to(kU32)));
}

Value splitShuffle(Value whole) {
  const Value read = shuffle(whole.operand(0), whole.operand(1));
  read->label = "shuffled";
  return whole.builder->intrinsic(read.type() == kF32 ? "ptxIfAmongFloat" : "ptxIfAmong",
                                  read.type(), {read, whole.operand(0), whole.operand(2)});
}

/// Folds `step(sofar, value, lane)` over the values that some lanes offer.
Value foldLanes(Value lanes, Value offered, Value start, uint32_t warpSize,
                const std::function<Value(Value, Value, Value)>& step) {
  Builder& out = *lanes.builder;
  const uint32_t result = out.declare("folded", start);
  out.repeat("lane", out.word(warpSize), [&](Value lane) {
    const Value other = shuffle(lane, offered);
    const Value sofar = out.get(result);
    const Value next = step(sofar, other, lane);
    out.set(result, select(notEqual(lanes >> lane & 1, 0), next, sofar));
  });
  return out.get(result);
}

Value reduce(Builder& out, Value reduction, const Target& target) {
  const auto op = static_cast<Op>(reduction->immediate);
  const Type type = reduction.type();
  const Value members = reduction.operand(1);
  if (target.has(Feature::SubgroupArithmetic) && target.subgroupSize == target.warpSize &&
      members.constant() == UINT32_MAX) {
    std::string name(infoOf(op).name);
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    return out.query(intern("subgroup" + name), type, {reduction.operand(0)});
  }
  const bool isOrdered = op == Op::Min || op == Op::Max;
  const uint32_t identity =
      (op == Op::Min || op == Op::And ? ~0U : 0U) ^ (isOrdered && type == kS32 ? 0x80000000 : 0U);
  return foldLanes(out.add(Op::Ballot, kU32, {out.boolean(true)}) & members, reduction.operand(0),
                   out.constant(type, identity), target.warpSize,
                   [&](Value sofar, Value other, Value) { return binary(op, sofar, other); });
}

}  // namespace

void lowerReductions(Module& module, const Target& target) {
  if (!module.usesWarps) return;
  rewriteEach(module, [&](Builder& out, Value value) -> Replacement {
    if (value->is(Op::Reduce)) return reduce(out, value, target);
    if (value->is(Op::ShuffleAmong) && module.threadsPerInvocation(target) > 1)
      return splitShuffle(value);
    if (!value->is(Op::Match)) return std::nullopt;
    const Value own = value.operand(0);
    return foldLanes(value.operand(1), own, out.word(0), target.warpSize,
                     [&](Value peers, Value other, Value lane) {
                       return peers | equal(other, own).to(kU32) << lane;
                     });
  });
}

}  // namespace ptxvk::shader
