#include "translator/shader/optimize/fuse_products.h"

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

class Fuser : public Rewriter {
 public:
  Fuser(Function& function, const Target& target)
      : Rewriter(function), target_(target), useCounts_(function.values.size()) {
    forEachInstruction(function, BlockId::Entry, [&](ValueId id) {
      for (const ValueId operand : function[id].operands) ++useCounts_[indexOf(operand)];
    });
  }

 private:
  [[nodiscard]] bool fuses(Type type) const {
    return type == kF32 ? target_.f32.fusesFma
                        : target_.has(Feature::Float64) && target_.f64.fusesFma;
  }

  Replacement rewrite(Value sum) override {
    if (!sum->has(Flag::MayFuse) || sum->is(Op::Mul) || !fuses(sum.type())) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const Value product = sum.operand(side);
      if (!product->is(Op::Mul) || product->flags != sum->flags ||
          useCounts_[indexOf(product.id)] != 1)
        continue;
      Values operands{product.operand(0), product.operand(1), sum.operand(1 - side)};
      if (sum->is(Op::Sub)) {
        Value& subtracted = operands[side == 0 ? 2 : 0];
        subtracted = out.add(Op::Neg, sum.type(), {subtracted}, {Flag::MayFuse});
      }
      return out.add(Op::Fma, sum.type(), operands, sum->flags - Flags{Flag::MayFuse});
    }
    return std::nullopt;
  }

  const Target& target_;
  std::vector<uint32_t> useCounts_;
};

}  // namespace

void fuseProducts(Module& module, const Target& target) {
  for (Function& function : module.functions) Fuser(function, target).run();
}

}  // namespace ptxvk::shader
