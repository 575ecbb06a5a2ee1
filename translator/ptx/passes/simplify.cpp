#include "translator/ptx/passes/simplify.h"

#include "translator/ptx/ir/module.h"
#include "translator/ptx/passes/remove_dead_code.h"

namespace ptxvk::passes {
namespace {

using ir::Operand;

/// The register or constant that an instruction copies whole into a register, or null.
const Operand* copiedBy(const ir::Instruction& instruction) {
  if (!instruction.is(ir::Opcode::Mov) || instruction.guard || ir::widthOf(instruction.type()) < 32)
    return nullptr;
  const Operand& source = instruction.operands[1];
  return instruction.operands[0].isRegister() && (source.isRegister() || source.isImmediate())
             ? &source
             : nullptr;
}

void propagateConstants(ir::Function& function) {
  struct Facts {
    uint32_t definitions = 0;
    const Operand* constant = nullptr;
  };
  std::vector<Facts> facts(function.registers.size());
  for (const Operand& formal : function.parameters) {
    if (formal.isRegister()) ++facts[formal.id].definitions;
  }
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    ir::forEachDefinition(instruction, [&](const Operand& reg) { ++facts[reg.id].definitions; });
    const Operand* source = copiedBy(instruction);
    if (source != nullptr && source->isImmediate())
      facts[instruction.operands[0].id].constant = source;
  });
  ir::forEachInstruction(function, [&](ir::Instruction& instruction) {
    const ir::Family family = instruction.form->family;
    if (family != ir::Family::Integer && family != ir::Family::Bits && family != ir::Family::Warp)
      return;
    for (Operand& operand :
         std::span(instruction.operands).subspan(instruction.hasResult() ? 1 : 0)) {
      if (!operand.isRegister()) continue;
      const auto [definitions, constant] = facts[operand.id];
      if (definitions == 1 && constant != nullptr)
        operand = {
            .kind = Operand::Kind::Immediate, .type = operand.type, .value = constant->value};
    }
  });
}

/// Within each block, where no loop can come between a copy and its use.
void propagateCopies(ir::Function& function) {
  // Instructions are numbered through the function, from 1.
  struct Facts {
    uint32_t writtenAt = 0;
    uint32_t copiedAt = 0;
    ir::RegisterId source = 0;
  };
  std::vector<Facts> facts(function.registers.size());
  uint32_t now = 0;
  for (ir::Block& block : function.blocks) {
    const uint32_t start = now;
    for (ir::Instruction& instruction : block.instructions) {
      ++now;
      ir::forEachSource(instruction, [&](Operand& operand) {
        if (!operand.isRegister()) return;
        const auto [writtenAt, copiedAt, source] = facts[operand.id];
        if (copiedAt > start && copiedAt == writtenAt && facts[source].writtenAt < copiedAt)
          operand.id = source;
      });
      ir::forEachDefinition(instruction,
                            [&](const Operand& reg) { facts[reg.id].writtenAt = now; });
      if (const Operand* source = copiedBy(instruction);
          source != nullptr && source->isRegister()) {
        facts[instruction.operands[0].id] = {now, now, source->id};
      }
    }
  }
}

}  // namespace

void simplify(ir::Function& function) {
  propagateCopies(function);
  propagateConstants(function);
  const std::vector<bool> isNeeded = removeDeadCode(function);
  ir::forEachInstruction(function, [&](ir::Instruction& instruction) {
    if (!instruction.hasResult() || instruction.is(ir::Opcode::Call)) return;
    for (Operand& result : instruction.operands[0].elements) {
      if (result.isRegister() && !isNeeded[result.id]) result = {.type = result.type};
    }
  });
}

}  // namespace ptxvk::passes
