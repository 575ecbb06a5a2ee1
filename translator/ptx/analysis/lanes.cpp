#include "translator/ptx/analysis/lanes.h"

#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {
namespace {

using ir::Opcode;

bool isOwn(const ir::Operand& operand, const std::vector<bool>& registers) {
  if (operand.isRegister()) return registers[operand.id];
  if (!operand.is(ir::Operand::Kind::Special)) return false;
  const auto special = static_cast<ir::Special>(operand.id);
  if (special == ir::Special::Tid) return operand.value == 0;
  return special != ir::Special::WarpId && ir::infoOf(special).variesByThread;
}

bool givesOwn(const ir::Instruction& instruction, const std::vector<bool>& registers) {
  // Programs number their warps, and groups within them, by dropping the low bits.
  if (instruction.is(Opcode::Shr) || (instruction.is(Opcode::Div) && !isFloat(instruction.type())))
    return false;
  if (instruction.is(Opcode::And) && instruction.operands[2].isImmediate() &&
      instruction.operands[2].value % 2 == 0)
    return false;
  if (instruction.is(Opcode::Shfl) && instruction.has(ir::Modifier::Idx))
    return isOwn(instruction.operands[2], registers);
  if (instruction.has(ir::Effect::WarpCollective) && !instruction.is(Opcode::Shfl)) return false;
  bool own = false;
  for (size_t i = 1; i < instruction.operands.size(); ++i) {
    ir::forEachLeaf(instruction.operands[i],
                    [&](const ir::Operand& source) { own |= isOwn(source, registers); });
  }
  return own;
}

}  // namespace

std::vector<bool> findLanesOwnRegisters(const ir::Function& function) {
  std::vector<bool> registers(function.registers.size());
  for (bool changed = true; changed;) {
    changed = false;
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
        if (!registers[result.id] && givesOwn(instruction, registers))
          changed = registers[result.id] = true;
      });
    });
  }
  return registers;
}

}  // namespace ptxvk::analysis
