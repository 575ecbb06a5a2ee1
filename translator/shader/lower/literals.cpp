#include "translator/shader/lower/literals.h"

#include <algorithm>

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

bool isSignallingNan(Value value) {
  if (!value->is(Op::Constant)) return false;
  if (value.type() == kF64)
    return (value->immediate << 1) - (uint64_t{0x7ff} << 53) - 1 < (uint64_t{1} << 52) - 1;
  return value.type() == kF32 &&
         (static_cast<uint32_t>(value->immediate) << 1) - (0xffU << 24) - 1 < (1U << 23) - 1;
}

Value hidden(Value constant) {
  const Value copy = constant.builder->add(Op::Copy, constant.type(), {constant});
  copy->label = "constant";
  return copy;
}

}  // namespace

void hideLiterals(Module& module) {
  rewriteEach(module, [](Builder& out, Value value) -> Replacement {
    for (ValueId& operand : value->operands) {
      const Value nan = out[operand];
      if (isSignallingNan(nan))
        operand = hidden(out.constant(unsignedOf(nan.type()), nan->immediate)).as(nan.type()).id;
    }
    const bool mayBeFolded = value->kind() == OpKind::Pure && !value->is(Op::Construct) &&
                             !value->name.starts_with("ptx") && !value->operands.empty();
    if (mayBeFolded &&
        std::ranges::all_of(value->operands, [&](ValueId id) { return out[id]->is(Op::Constant); }))
      value->operands[0] = hidden(value.operand(0)).id;
    return std::nullopt;
  });
}

}  // namespace ptxvk::shader
