#include "tools/compare/stored_types.h"

namespace ptxvk::compare {

using ir::Family;
using ir::Opcode;
using ir::Type;

void StoredTypes::Origin::add(const Origin& other) {
  isUnknown |=
      other.isUnknown || (real != Type::None && other.real != Type::None && other.real != real);
  isInteger |= other.isInteger;
  if (real == Type::None) real = other.real;
}

StoredTypes::Origin StoredTypes::originOf(const ir::Instruction& instruction,
                                          const std::vector<Origin>& registers) {
  const auto ofOperands = [&](size_t last) {
    Origin all;
    for (size_t i = 1; i <= last; ++i) {
      ir::forEachLeaf(instruction.operands[i], [&](const ir::Operand& source) {
        if (source.isRegister()) all.add(registers[source.id]);
      });
    }
    return all;
  };
  const Family family = instruction.form->family;
  const Type type = instruction.type();
  if (instruction.is(Opcode::Mov) || instruction.is(Opcode::Shfl)) return ofOperands(1);
  if (instruction.is(Opcode::Selp) || instruction.is(Opcode::Slct)) return ofOperands(2);
  if (family == Family::Float || family == Family::Half || family == Family::Convert ||
      instruction.is(Opcode::Tex))
    return ir::isFloat(ir::laneOf(type)) ? Origin{ir::laneOf(type)} : Origin{.isInteger = true};
  // Libraries set the sign and the exponent of a float through its bits.
  for (const Opcode opcode : {Opcode::And, Opcode::Or, Opcode::Xor, Opcode::Add, Opcode::Sub}) {
    if (instruction.is(opcode)) return {ofOperands(2).real};
  }
  if (family == Family::Integer || family == Family::Bits) return {.isInteger = true};
  return {.isUnknown = true};
}

const std::vector<StoredTypes::Origin>& StoredTypes::originsIn(const ir::Function& function) {
  const auto entry = origins_.try_emplace(&function, function.registers.size());
  std::vector<Origin>& registers = entry.first->second;
  for (const ir::Operand& parameter : function.parameters) {
    if (parameter.isRegister()) registers[parameter.id].isUnknown = true;
  }
  for (bool changed = entry.second; changed;) {
    changed = false;
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
        const Origin before = registers[result.id];
        registers[result.id].add(originOf(instruction, registers));
        changed |= registers[result.id] != before;
      });
    });
  }
  return registers;
}

Type StoredTypes::of(const reference::Access& access) {
  const ir::Instruction& instruction = access.instruction;
  const Type declared = ir::laneOf(instruction.type());
  if (access.use == reference::Use::Update && ir::isFloat(declared)) return declared;
  const std::span<const ir::Operand> values = instruction.operands.back().members();
  const ir::Operand& value = values[std::min<size_t>(access.element, values.size() - 1)];
  const Origin origin =
      value.isRegister() ? originsIn(access.function)[value.id] : Origin{.isUnknown = true};
  if (origin.real != Type::None && !origin.isInteger) {
    const uint32_t realBytes = ir::sizeOf(origin.real);
    if (realBytes == access.size || (realBytes == 2 && access.size == 4)) return origin.real;
  }
  if (access.size < 4 || (origin.real == Type::None && !origin.isUnknown))
    return ir::integerType(ir::TypeKind::Signed, 8 * access.size);
  return access.size == 8 && (declared == Type::F64 || origin.real == Type::F64) ? Type::B64
                                                                                 : Type::B32;
}

}  // namespace ptxvk::compare
