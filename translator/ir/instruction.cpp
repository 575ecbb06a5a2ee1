#include "translator/ir/instruction.h"

#include <utility>

namespace ptxvk::ir {

const Operand* Instruction::address() const {
  for (const Operand& operand : operands) {
    if (operand.is(Operand::Kind::Address)) return &operand;
  }
  return nullptr;
}

Operand* Instruction::address() { return const_cast<Operand*>(std::as_const(*this).address()); }

void Instruction::setSpace(Space space) {
  using enum Modifier;
  modifiers = modifiers - kSpaceModifiers;
  modifiers.insert(modifierOf(space));
  if (space != Space::Global) modifiers = modifiers - ModifierSet{Ca, Cg, Cs, Lu, Cv, Wb, Wt, Nc};
  if (space == Space::Local) {
    modifiers = modifiers - ModifierSet{Volatile, Relaxed, Acquire, Release, Cta, Gpu, Sys};
  }
}

std::string spell(const Mnemonic& mnemonic) {
  // These follow the types in PTX.
  using enum Modifier;
  constexpr ModifierSet kTrailing{Trap, Clamp, Zero, F4e, B4e, Rc8, Ecl, Ecr, Rc16};
  const ModifierSet trailing = mnemonic.name == "shf" ? ModifierSet{} : kTrailing;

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
