#include "tools/starter/usage.h"

#include <algorithm>
#include <set>
#include <utility>

#include "translator/ptx/ir/images.h"

namespace ptxvk::starter {
namespace {

using ir::Opcode;
using ir::Operand;
using Origins = std::set<Origin>;

/// The parameters that each register may be, plus some offset.
std::vector<Origins> originsIn(const ir::Module& module, const ir::Function& kernel) {
  std::vector<Origins> origins(kernel.registers.size());
  bool isChanged = true;
  const auto visit = [&](const ir::Instruction& instruction) {
    const std::vector<Operand>& operands = instruction.operands;
    const auto add = [&](const Operand& result, Origin origin) {
      isChanged |= result.isRegister() && origins[result.id].insert(origin).second;
    };
    const auto inherit = [&](size_t index) {
      if (operands[index].isVariable() && ir::isOpaque(module.variables[operands[index].id].type))
        add(operands[0], {operands[index].id, 0});
      if (!operands[index].isRegister()) return;
      for (const Origin& origin : Origins(origins[operands[index].id])) add(operands[0], origin);
    };
    if (instruction.is(Opcode::Ld) && instruction.space() == ir::Space::Param &&
        operands[1].base().isVariable()) {
      uint64_t offset = operands[1].value;
      for (const Operand& result : operands[0].members()) {
        if (ir::widthOf(instruction.type()) >= module.addressSize)
          add(result, {operands[1].base().id, offset});
        offset += ir::sizeOf(instruction.type());
      }
    }
    if (instruction.is(Opcode::Mov) || instruction.is(Opcode::Cvta) ||
        instruction.is(Opcode::Add) || instruction.is(Opcode::Sub) || instruction.is(Opcode::Selp))
      inherit(1);
    if (instruction.is(Opcode::Add) || instruction.is(Opcode::Selp)) inherit(2);
    if (instruction.is(Opcode::Mad)) inherit(3);
  };
  while (std::exchange(isChanged, false)) ir::forEachInstruction(kernel, visit);
  return origins;
}

Usage usageBy(const ir::Instruction& access) {
  Usage usage{.element = access.type(), .isWritten = access.has(ir::Effect::WritesMemory)};
  if (access.form->family != ir::Family::Image) return usage;
  usage.kind = access.is(Opcode::Tex) || access.is(Opcode::Tld4) || access.is(Opcode::Txq)
                   ? Usage::Kind::Texture
                   : Usage::Kind::Surface;
  usage.dimensions = ir::isCube(access) ? 2 : ir::coordinateCount(access);
  usage.isLayered = ir::hasLayer(access);
  usage.isCube = ir::isCube(access);
  usage.isSampled = ir::isFloat(access.types[1]);
  return usage;
}

}  // namespace

std::map<Origin, Usage> findUsage(const ir::Module& module, const ir::Function& kernel) {
  const std::vector<Origins> origins = originsIn(module, kernel);
  std::map<Origin, Usage> all;
  ir::forEachInstruction(kernel, [&](const ir::Instruction& instruction) {
    const auto note = [&](const Origin& origin) {
      const Usage usage = usageBy(instruction);
      all.try_emplace(origin, usage).first->second.isWritten |= usage.isWritten;
    };
    const bool isGlobal =
        instruction.space() == ir::Space::Global || instruction.space() == ir::Space::Generic;
    for (const Operand& operand : instruction.operands) {
      const bool isImage = operand.is(Operand::Kind::Image);
      if (!isImage && !(operand.is(Operand::Kind::Address) && isGlobal)) continue;
      if (isImage && operand.base().isVariable()) note({operand.base().id, 0});
      if (operand.base().isRegister()) std::ranges::for_each(origins[operand.base().id], note);
    }
  });
  return all;
}

}  // namespace ptxvk::starter
