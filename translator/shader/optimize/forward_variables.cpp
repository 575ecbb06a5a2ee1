#include "translator/shader/optimize/forward_variables.h"

#include "translator/shader/ir/positions.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

class Forwarder : public Rewriter {
 public:
  explicit Forwarder(Function& function)
      : Rewriter(function), positions_(function), latest_(function.variables.size(), kNoValue) {}

 private:
  Replacement rewrite(Value value) override {
    if (!value->is(Op::Get) && !value->is(Op::Set)) return std::nullopt;
    ValueId& latest = latest_[value->immediate];
    if (value->is(Op::Get) && latest != kNoValue && isOpen(positions_.blockOf(latest))) {
      const uint32_t horizon = positions_.horizon(latest, out.block, positions_.of(value.id));
      if (!positions_.isSetBetween(value->immediate, positions_.of(latest), horizon))
        return out[latest]->is(Op::Set) ? out[latest].operand(0) : out[latest];
    }
    latest = value.id;
    return std::nullopt;
  }

  const Positions positions_;
  /// For each variable, the last `Set` or remaining `Get`.
  std::vector<ValueId> latest_;
};

}  // namespace

void forwardVariables(Module& module) {
  for (Function& function : module.functions) Forwarder(function).run();
}

}  // namespace ptxvk::shader
