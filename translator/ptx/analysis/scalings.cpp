#include "translator/ptx/analysis/scalings.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ptxvk::analysis {
namespace {

using ir::Opcode;
using ir::Operand;

/// Programs' own products by smaller powers, such as halving, are too common to check.
constexpr int kLeastLiteralExponent = 12;

int fractionBitsOf(ir::Type type) { return type == ir::Type::F64 ? 52 : 23; }

/// How many low bits of each register are always zero. A float whose fraction is, is a power of
/// two.
class TrailingZeros {
 public:
  explicit TrailingZeros(const ir::Function& function) : counts_(function.registers.size(), 64) {
    for (const Operand& parameter : function.parameters) {
      if (parameter.isRegister()) counts_[parameter.id] = 0;
    }
    // Blocks are mostly in order, so this takes a round for each level of loops.
    for (bool changed = true; changed;) {
      changed = false;
      ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
        ir::forEachDefinition(instruction, [&](const Operand& result) {
          const int count = std::min(counts_[result.id], ofResult(instruction));
          changed |= std::exchange(counts_[result.id], count) != count;
        });
      });
    }
  }

  [[nodiscard]] int of(const Operand& operand) const {
    if (operand.isImmediate()) return std::countr_zero(operand.value);
    if (operand.isRegister()) return counts_[operand.id];
    if (!operand.is(Operand::Kind::List) || operand.elements.size() != 2) return 0;
    const auto half = static_cast<int>(ir::widthOf(operand.elements[0].type));
    const int low = of(operand.elements[0]);
    return low < half ? low : half + of(operand.elements[1]);
  }

 private:
  [[nodiscard]] int ofResult(const ir::Instruction& instruction) const {
    if (!instruction.operands[0].isRegister()) return 0;
    const auto in = [&](size_t index) { return of(instruction.operands[index]); };
    const bool isReal = instruction.form->family == ir::Family::Float;
    const int fraction = fractionBitsOf(instruction.type());
    const bool keepsLowHalf = !instruction.has(ir::Modifier::Hi);
    switch (instruction.opcode()) {
      case Opcode::Mov:
      case Opcode::Neg:
      case Opcode::Abs: return in(1);
      case Opcode::And: return std::max(in(1), in(2));
      case Opcode::Shl: {
        const Operand& amount = instruction.operands[2];
        return in(1) + (amount.isImmediate() ? static_cast<int>(amount.value % 64) : 0);
      }
      case Opcode::Add:
      case Opcode::Sub: return isReal ? 0 : std::min(in(1), in(2));
      case Opcode::Or:
      case Opcode::Xor:
      case Opcode::Min:
      case Opcode::Max:
      case Opcode::Selp: return std::min(in(1), in(2));
      case Opcode::Mul:
        if (isReal) return std::min(in(1), in(2)) >= fraction ? fraction : 0;
        return keepsLowHalf ? in(1) + in(2) : 0;
      case Opcode::Mad: return keepsLowHalf ? std::min(in(1) + in(2), in(3)) : 0;
      // Libraries raise 2 to a whole number for their scale.
      case Opcode::Ex2: return fraction;
      default: return 0;
    }
  }

  std::vector<int> counts_;
};

bool isScale(const Operand& factor, const TrailingZeros& zeros) {
  const int fraction = fractionBitsOf(factor.type);
  if (zeros.of(factor) < fraction) return false;
  if (!factor.isImmediate()) return true;
  const int bias = factor.type == ir::Type::F64 ? 1023 : 127;
  const int exponent = static_cast<int>(factor.value >> fraction) & (2 * bias + 1);
  return exponent != 0 && std::abs(exponent - bias) >= kLeastLiteralExponent;
}

}  // namespace

InstructionSet findScalings(const ir::Module& module) {
  InstructionSet scalings;
  for (const ir::Function& function : module.functions) {
    std::optional<TrailingZeros> zeros;
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (!instruction.is(Opcode::Mul) || instruction.form->family != ir::Family::Float ||
          instruction.has(ir::Modifier::Ftz))
        return;
      if (!zeros) zeros.emplace(function);
      if (isScale(instruction.operands[1], *zeros) || isScale(instruction.operands[2], *zeros))
        scalings.insert(&instruction);
    });
  }
  return scalings;
}

}  // namespace ptxvk::analysis
