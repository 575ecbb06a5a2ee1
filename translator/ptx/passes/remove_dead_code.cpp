#include "translator/ptx/passes/remove_dead_code.h"

#include "translator/ptx/ir/module.h"

namespace ptxvk::passes {
namespace {

bool mustStay(const ir::Instruction& instruction) {
  using enum ir::Modifier;
  return instruction.has(ir::Effect::WritesMemory) || instruction.has(ir::Effect::SideEffect) ||
         instruction.isCollective() || instruction.modifiers.hasAny({Volatile, Acquire});
}

}  // namespace

void removeDeadCode(ir::Function& function) {
  // The instructions that write each register, as linked lists in one array.
  struct Definer {
    const ir::Instruction* instruction;
    uint32_t previous;
  };
  std::vector<Definer> definers(1);
  std::vector<uint32_t> lastDefiner(function.registers.size());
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
    ir::forEachDefinition(instruction, [&](const auto& reg) {
      definers.push_back({&instruction, lastDefiner[reg.id]});
      lastDefiner[reg.id] = static_cast<uint32_t>(definers.size() - 1);
    });
  });
  while (!pending.empty()) {
    const ir::RegisterId id = pending.back();
    pending.pop_back();
    for (uint32_t at = lastDefiner[id]; at != 0; at = definers[at].previous)
      ir::forEachSource(*definers[at].instruction, need);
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
