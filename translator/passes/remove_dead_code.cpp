#include "translator/passes/remove_dead_code.h"

#include "translator/ir/module.h"

namespace ptxvk::passes {
namespace {

bool mustStay(const ir::Instruction& instruction) {
  using enum ir::Modifier;
  return instruction.has(ir::Effect::WritesMemory) || instruction.has(ir::Effect::SideEffect) ||
         instruction.isCollective() || instruction.modifiers.hasAny({Volatile, Acquire});
}

}  // namespace

void removeDeadCode(ir::Function& function) {
  std::vector<std::vector<const ir::Instruction*>> definers(function.registers.size());
  std::vector<bool> isNeeded(function.registers.size());
  std::vector<ir::RegisterId> pending;
  const auto need = [&](const ir::Operand& operand) {
    if (!operand.isRegister() || isNeeded[operand.id]) return;
    isNeeded[operand.id] = true;
    pending.push_back(operand.id);
  };

  for (const ir::Operand& result : function.results) need(result);
  for (const ir::Block& block : function.blocks) need(block.terminator.selector);
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    if (mustStay(instruction)) ir::forEachSource(instruction, need);
    ir::forEachDefinition(instruction,
                          [&](const auto& reg) { definers[reg.id].push_back(&instruction); });
  });
  while (!pending.empty()) {
    const ir::RegisterId id = pending.back();
    pending.pop_back();
    for (const ir::Instruction* definer : definers[id]) ir::forEachSource(*definer, need);
  }

  for (ir::Block& block : function.blocks) {
    std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
      bool stays = mustStay(instruction);
      ir::forEachDefinition(instruction, [&](const auto& reg) { stays |= isNeeded[reg.id]; });
      return !stays;
    });
  }
}

}  // namespace ptxvk::passes
