#include "translator/shader/lower/specials.h"

#include "translator/ptx/ir/special_registers.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

class SpecialLowering : public Rewriter {
 public:
  SpecialLowering(const Module& module, Function& function, const Target& target,
                  const TranslationOptions& options)
      : Rewriter(function),
        module_(module),
        target_(target),
        options_(options),
        isFolded_(module.threadsPerInvocation(target) > 1),
        isKernel_(&function == &module.functions[0]) {
    if (isFolded_ && !isKernel_) function.parameters.push_back({kU32, "fold"});
  }

 private:
  Replacement rewrite(Value value) override {
    if (value->is(Op::Call) && isFolded_) value->operands.push_back(foldIndex().id);
    if (value->is(Op::FoldIndex)) return foldIndex();
    if (value->is(Op::Effect) && value->name == "ptxClock") return clock();
    if (!value->is(Op::Special)) return std::nullopt;
    return special(static_cast<ir::Special>(value->immediate / 4), value->immediate % 4);
  }

  Value foldIndex() {
    if (!isFolded_) return out.word(0);
    if (isKernel_) return out.add(Op::FoldIndex, kU32, {});
    return out.leaf(
        {.op = Op::Parameter, .type = kU32, .immediate = out.function.parameters.size() - 1});
  }

  /// A subgroup's clock has only 20 bits on RDNA 2 and 3. The device's is scaled to the 1 GHz that
  /// programs are told of.
  Value clock() {
    if (target_.has(Feature::DeviceClock))
      return out.effect("ptxDeviceClock", {}, kU64) * target_.nanosecondsPerTick;
    return out.effect(target_.has(Feature::Clock) ? "ptxSubgroupClock" : "ptxCountedClock", {},
                      kU64);
  }

  Value threadIndex() {
    return module_.usesWarps ? out.intrinsic("ptxThreadIndex", kU32, {foldIndex()})
                             : out.input("gl_LocalInvocationIndex");
  }

  Value threadId() {
    const Value id = out.intrinsic("ptxThreadId", vectorOf(kU32, 3), {foldIndex()});
    id->label = "tid";
    return id;
  }

  Value lane() {
    const Value index =
        out.input(module_.usesWarps ? "gl_SubgroupInvocationID" : "gl_LocalInvocationIndex");
    if (isFolded_) return foldIndex() * target_.subgroupSize + index;
    return module_.usesWarps && target_.subgroupSize == target_.warpSize
               ? index
               : index & (target_.warpSize - 1);
  }

  Value special(ir::Special special, uint64_t axis) {
    using enum ir::Special;
    const char* const sharedSize =
        options_.pushesSharedSize ? "ptxSharedSize" : "ptxDynamicSharedBytes";
    const auto component = [&](const std::string& vector) {
      return out.input(intern(vector + '.' + "xyz"[axis]));
    };
    switch (special) {
      case Tid: return module_.usesWarps ? threadId()[axis] : component("gl_LocalInvocationID");
      case Ntid: return component(module_.usesWarps ? "ptxBlock" : "gl_WorkGroupSize");
      case Ctaid:
        return options_.splitsGrid ? component("gl_WorkGroupID") + component("ptxGridStart")
                                   : component("gl_WorkGroupID");
      case Nctaid: return component(options_.splitsGrid ? "ptxGridSize" : "gl_NumWorkGroups");
      case LaneId: return lane();
      case WarpId: return threadIndex() / target_.warpSize;
      case NWarpId: return out.word(1024 / target_.warpSize);
      case LaneMaskEq: return out.word(1) << lane();
      case LaneMaskLe: return (out.word(2) << lane()) - 1;
      case LaneMaskLt: return (out.word(1) << lane()) - 1;
      case LaneMaskGe: return out.word(~0U) << lane();
      case LaneMaskGt: return out.word(~1U) << lane();
      case DynamicSharedSize: return out.input(sharedSize);
      case GridId: return out.input("ptxGridId");
      case GridWorkspaceHi: return (out.input("ptxGridWorkspace", kU64) >> 32).to(kU32);
      case GridWorkspaceLo: return out.input("ptxGridWorkspace", kU64).to(kU32);
      case MatrixBytes: return out.input("ptxMatrixBytes");
      case TotalSharedSize: return out.input(sharedSize) + module_.staticSharedBytes;
      // Vulkan does not say where a workgroup runs, so the device is one multiprocessor.
      default: return out.word(special == NSmId ? 1 : 0);
    }
  }

  const Module& module_;
  const Target& target_;
  const TranslationOptions& options_;
  const bool isFolded_;
  const bool isKernel_;
};

}  // namespace

void lowerSpecials(Module& module, const Target& target, const TranslationOptions& options) {
  for (Function& function : module.functions)
    SpecialLowering(module, function, target, options).run();
}

}  // namespace ptxvk::shader
