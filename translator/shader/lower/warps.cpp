#include "translator/shader/lower/warps.h"

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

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

bool isOwnLane(Value lane, const Target& target) {
  if (lane->is(Op::And) && lane.operand(1).constant() == target.warpSize - 1)
    lane = lane.operand(0);
  return lane->is(Op::Input) && lane->name == "gl_SubgroupInvocationID";
}

Value lowerShuffleAmong(Builder& out, Value shuffle, const Target& target) {
  const Value lane = shuffle.operand(0);
  Value offered = shuffle.operand(1);
  if (offered->is(Op::Bitcast) && offered.operand(0).type() == kF32) offered = offered.operand(0);
  // Hardware has quicker ways for a butterfly.
  const bool isButterfly =
      lane->is(Op::Xor) && isOwnLane(lane.operand(0), target) && lane.operand(1)->is(Op::Constant);
  return out
      .query(intern(std::string(isButterfly ? "ptxShuffleXor" : "ptxShuffle") +=
                    offered.type() == kF32 ? "Float" : ""),
             offered.type(), {offered, isButterfly ? lane.operand(1) : lane, shuffle.operand(2)})
      .as(shuffle.type());
}

Value lowerWarpBarrier(Builder& out, bool ordersOnlyShared, const Target& target) {
  // A subgroup runs in step already, so a fence will do where a barrier is broken.
  if (target.losesStoresAtSubgroupBarrier)
    return out.effect(ordersOnlyShared ? "subgroupMemoryBarrierShared" : "subgroupMemoryBarrier");
  return out.effect(ordersOnlyShared ? "ptxSyncWarpShared" : "subgroupBarrier");
}

}  // namespace

void lowerWarps(Module& module, const Target& target, const TranslationOptions& options) {
  if (module.usesWarps && target.has(Feature::MaximalReconvergence))
    module.features.insert(Feature::MaximalReconvergence);
  bool counts = false;
  rewriteEach(module, [&](Builder& out, Value value) -> Replacement {
    switch (value->op) {
      case Op::Ballot: return lowerBallot(out, value, target);
      case Op::Shuffle: return lowerShuffle(out, value, target);
      case Op::ShuffleAmong: return lowerShuffleAmong(out, value, target);
      case Op::MatrixProduct:
        return out.effect("ptxMultiplyMatrices", {out.word(value->immediate)});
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
