#include "translator/shader/ir/evaluate.h"

#include <algorithm>

#include "translator/ptx/ir/types.h"

namespace ptxvk::shader {
namespace {

/// `Number` is `int64_t` or `uint64_t`, as the first operand is signed or not.
template <typename Number>
std::optional<uint64_t> compute(Op op, Number a, Number b, uint32_t width) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  switch (op) {
    case Op::Add: return x + y;
    case Op::Sub: return x - y;
    case Op::Mul: return x * y;
    case Op::Div: return b > 0 ? std::optional<uint64_t>(a / b) : std::nullopt;
    case Op::Rem: return b > 0 ? std::optional<uint64_t>(a % b) : std::nullopt;
    case Op::Neg: return 0 - x;
    case Op::Abs: return a > 0 ? x : 0 - x;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::And: return x & y;
    case Op::Or: return x | y;
    case Op::Xor: return x ^ y;
    case Op::Not: return ~x;
    case Op::Shl: return x << (y % width);
    case Op::Shr: return a >> (y % width);
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    case Op::Gt: return a > b;
    case Op::Ge: return a >= b;
    case Op::Convert: return x;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> evaluate(const Function& function, const Instruction& instruction,
                                 std::span<const uint64_t> operands) {
  if (operands.empty()) return std::nullopt;
  if (instruction.is(Op::Bitcast) && instruction.type != vectorOf(kU32, 2)) return operands[0];
  if (instruction.is(Op::Select)) return operands[operands[0] != 0 ? 1 : 2];
  const Type from = function[instruction.operands[0]].type;
  if (from.isFloat() || instruction.type.isFloat() || instruction.type.length != 1 ||
      from.width() == 0)
    return std::nullopt;
  const uint32_t width = from.width();
  const uint64_t second = operands.size() > 1 ? operands[1] : 0;
  const std::optional<uint64_t> bits =
      from.isSigned() ? compute(instruction.op, ir::signExtend(operands[0], width),
                                ir::signExtend(second, width), width)
                      : compute(instruction.op, operands[0], second, width);
  return bits ? std::optional(*bits & ir::lowBits(instruction.type.width())) : std::nullopt;
}

}  // namespace ptxvk::shader
