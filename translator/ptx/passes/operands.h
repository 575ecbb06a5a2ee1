// Short names for the operands that passes write most often.
#pragma once

#include "translator/ptx/ir/instruction.h"

namespace ptxvk::passes {

inline ir::Operand number(uint64_t value) { return ir::Operand::immediate(value); }

inline ir::Operand special(ir::Special which) {
  return {.kind = ir::Operand::Kind::Special, .id = static_cast<uint32_t>(which)};
}

inline ir::Operand negation(ir::Operand predicate) {
  predicate.negated = !predicate.negated;
  return predicate;
}

}  // namespace ptxvk::passes
