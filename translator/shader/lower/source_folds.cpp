#include "translator/shader/lower/source_folds.h"

#include <bit>

#include "translator/shader/ir/evaluate.h"

namespace ptxvk::shader {
namespace {

/// Computes what depends only on a thread's place in its warp.
struct LaneEvaluator {
  const Function& kernel;
  uint32_t fold;
  uint32_t invocation;
  /// Tried for the one value that cannot be computed, of which a mask leaves only a few bits.
  uint32_t guess;
  ValueId guessed = kNoValue;
  int budget = 100;

  [[nodiscard]] bool keepsLaneBits(const Instruction& value) const {
    return value.is(Op::And) && kernel[value.operands[1]].is(Op::Constant) &&
           kernel[value.operands[1]].immediate < 32;
  }

  std::optional<uint64_t> valueOf(ValueId id) {
    const Instruction& value = kernel[id];
    if (value.is(Op::Constant)) return value.immediate;
    if (value.is(Op::FoldIndex)) return fold;
    if (value.is(Op::Input) && value.name == "gl_SubgroupInvocationID") return invocation;
    if (value.kind() != OpKind::Pure || --budget < 0) return std::nullopt;
    std::vector<uint64_t> operands;
    for (const ValueId operand : value.operands) {
      std::optional<uint64_t> bits = valueOf(operand);
      if (!bits && keepsLaneBits(value) && (guessed == kNoValue || guessed == operand)) {
        guessed = operand;
        bits = guess;
      }
      if (!bits) return std::nullopt;
      operands.push_back(*bits);
    }
    return evaluate(kernel, value, operands);
  }
};

}  // namespace

uint64_t sourceFolds(const Function& kernel, ValueId lane, uint32_t fold, const Target& target) {
  uint64_t folds = 0;
  for (uint32_t invocation = 0; invocation < target.subgroupSize; ++invocation) {
    for (uint32_t guess = 0; guess < 32; ++guess) {
      LaneEvaluator evaluator{kernel, fold, invocation, guess};
      const std::optional<uint64_t> source = evaluator.valueOf(lane);
      if (!source) return UINT64_MAX;
      folds |= uint64_t{1} << (*source % target.warpSize / target.subgroupSize);
      if (std::popcount(folds) * target.subgroupSize == target.warpSize) return folds;
      if (evaluator.guessed == kNoValue) break;
    }
  }
  return folds;
}

}  // namespace ptxvk::shader
