#include "translator/ptx/ir/instruction.h"

#include <utility>

namespace ptxvk::ir {

const Operand* Instruction::address() const {
  for (const Operand& operand : operands) {
    if (operand.is(Operand::Kind::Address)) return &operand;
  }
  return nullptr;
}

Operand* Instruction::address() { return const_cast<Operand*>(std::as_const(*this).address()); }

std::string Operand::selector() const {
  std::string text;
  for (uint64_t rest = isRegister() ? value : 0; rest != 0; rest >>= 8)
    text += static_cast<char>(rest);
  return text;
}

const Operand* Instruction::threadCount() const {
  if (is(Opcode::BarRed)) return operands.size() == 4 ? &operands[2] : nullptr;
  return operands.size() == 2 ? &operands[1] : nullptr;
}

void Instruction::setSpace(Space space) {
  using enum Modifier;
  possibleSpaces = {};
  modifiers = modifiers - kSpaceModifiers;
  modifiers.insert(modifierOf(space));
  if (space != Space::Global) modifiers = modifiers - ModifierSet{Ca, Cg, Cs, Lu, Cv, Wb, Wt, Nc};
  if (space == Space::Local) {
    modifiers = modifiers - ModifierSet{Volatile, Relaxed, Acquire, Release, Cta, Gpu, Sys};
  }
}

std::string spell(const Mnemonic& mnemonic) {
  using enum Modifier;
  // NVIDIA's assembler takes suffixes in any order, but for those that complete a name.
  constexpr ModifierSet kTrailing{Trap, Clamp, Zero, F4e, B4e, Rc8, Ecl, Ecr, Rc16};
  const bool isCopy = mnemonic.name == "cp";
  const bool isShift = mnemonic.name == "shf";
  const ModifierSet trailing = isCopy ? ModifierSet{Global} : isShift ? ModifierSet{} : kTrailing;

  std::string text(mnemonic.name);
  const auto append = [&](auto suffix) { (text += '.') += nameOf(suffix); };
  (mnemonic.modifiers - trailing).forEach(append);
  for (const Type type : mnemonic.types) {
    if (type != Type::None) append(type);
  }
  (mnemonic.modifiers & trailing).forEach(append);
  return text;
}

}  // namespace ptxvk::ir
