#include "translator/shader/lower/warps.h"

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

Value shuffle(Value lane, Value offered) {
  Builder& out = *lane.builder;
  if (!offered.type().isWide()) return out.add(Op::Shuffle, offered.type(), {lane, offered});
  const Value low = shuffle(lane, offered.to(kU32));
  return joinWords(low, shuffle(lane, (offered >> 32).to(kU32)));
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

Value lowerBallot(Builder& out, Value ballot, const Target& target) {
  const std::string_view function =
      target.subgroupSize > target.warpSize ? "ptxBallotOfWarp" : "ptxBallot";
  Value lanes = out.word(0);
  for (uint64_t fold = 0; fold < ballot->operands.size(); ++fold) {
    lanes = lanes | out.query(function, kU32, {ballot.operand(fold)})
                        << (fold * target.subgroupSize);
  }
  return lanes;
}

/// With several offers, the immediate has a bit for each that may be the one that is read.
Value lowerShuffle(Builder& out, Value shuffle, const Target& target) {
  const Value lane = shuffle.operand(0);
  const uint32_t size = target.subgroupSize;
  Value invocation = size < target.warpSize ? lane & (size - 1) : lane;
  if (size > target.warpSize)
    invocation = (out.input("gl_SubgroupInvocationID") & ~(target.warpSize - 1)) | lane;
  std::optional<Value> result;
  const size_t offers = shuffle->operands.size() - 1;
  for (size_t fold = 0; fold < offers; ++fold) {
    if (offers > 1 && (shuffle->immediate >> fold & 1) == 0) continue;
    const Value read =
        out.query("subgroupShuffle", shuffle.type(), {shuffle.operand(1 + fold), invocation});
    result = result ? select(equal(lane / size, fold), read, *result) : read;
  }
  return result.value_or(shuffle.operand(1));
}

Value lowerWarpBarrier(Builder& out, bool ordersOnlyShared, const Target& target) {
  // A subgroup runs in step already, so a fence will do where a barrier is broken.
  if (target.losesStoresAtSubgroupBarrier)
    return out.effect(ordersOnlyShared ? "subgroupMemoryBarrierShared" : "subgroupMemoryBarrier");
  return out.effect(ordersOnlyShared ? "ptxSyncWarpShared" : "subgroupBarrier");
}

}  // namespace

void lowerReductions(Module& module, const Target& target) {
  if (!module.usesWarps) return;
  rewriteEach(module, [&](Builder& out, Value value) -> Replacement {
    if (value->is(Op::Reduce)) return reduce(out, value, target);
    if (!value->is(Op::Match)) return std::nullopt;
    const Value own = value.operand(0);
    return foldLanes(value.operand(1), own, out.word(0), target.warpSize,
                     [&](Value peers, Value other, Value lane) {
                       return peers | equal(other, own).to(kU32) << lane;
                     });
  });
}

void lowerWarps(Module& module, const Target& target, const TranslationOptions& options) {
  if (module.usesWarps && target.has(Feature::MaximalReconvergence))
    module.features.insert(Feature::MaximalReconvergence);
  bool counts = false;
  rewriteEach(module, [&](Builder& out, Value value) -> Replacement {
    switch (value->op) {
      case Op::Ballot: return lowerBallot(out, value, target);
      case Op::Shuffle: return lowerShuffle(out, value, target);
      case Op::WarpBarrier:
        return lowerWarpBarrier(out, value->has(Flag::Shared) && !options.spillsShared, target);
      case Op::Barrier: return out.effect("ptxSyncThreads");
      case Op::BarrierCount: {
        counts = true;
        Value votes = out.word(0);
        for (const ValueId vote : value->operands) votes = votes + out[vote].to(kU32);
        return out.effect("ptxSyncAndSum", {votes}, kU32);
      }
      default: return std::nullopt;
    }
  });
  if (!counts) return;
  Function& kernel = module.functions[0];
  Block& entry = kernel[BlockId::Entry];
  entry.insert(entry.begin(), kernel.add({.op = Op::Effect, .name = "ptxPrepareSums"}));
}

}  // namespace ptxvk::shader
