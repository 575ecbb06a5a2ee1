#include "translator/ptx/passes/modernize.h"

#include <algorithm>
#include <cstring>

#include "translator/ptx/ir/builder.h"
#include "translator/ptx/ir/validate.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;

constexpr ir::ModifierSet kRounding{Modifier::Rn, Modifier::Rz, Modifier::Rm, Modifier::Rp};

/// A demoted value fills the first half of its eight bytes.
void demoteInitialValue(ir::Variable& variable) {
  for (size_t at = 0; at < variable.initial.size(); at += sizeof(double)) {
    ir::Operand value{.kind = ir::Operand::Kind::Immediate, .type = Type::F64};
    std::memcpy(&value.value, &variable.initial[at], sizeof(double));
    const uint64_t bits = *ir::literalBits(value, Type::F32);
    std::memcpy(&variable.initial[at], &bits, sizeof(double));
  }
}

void demote(const ir::Module& module, ir::Function& function) {
  ir::rewriteInstructions(
      module, function, [&](ir::Instruction& instruction, ir::Builder& builder) {
        ir::Mnemonic mnemonic = instruction.mnemonic();
        std::replace(mnemonic.types.begin(), mnemonic.types.end(), Type::F64, Type::F32);
        if (mnemonic.types != instruction.types && instruction.vectorLength() > 1) {
          throw DiagnosticError(instruction.location,
                                "map_f64_to_f32 does not support vectors of f64");
        }
        if (instruction.is(Opcode::Cvt) && mnemonic.types[0] == Type::F32 &&
            mnemonic.types[1] == Type::F32) {
          mnemonic.modifiers = mnemonic.modifiers - kRounding;
        }
        builder.emit(mnemonic, std::move(instruction.operands)).guard = instruction.guard;
      });
}

void mapF64ToF32(ir::Module& module) {
  for (ir::Variable& variable : module.variables) {
    if (variable.type == Type::F64) demoteInitialValue(variable);
  }
  for (ir::Function& function : module.functions) {
    for (ir::Register& reg : function.registers) {
      if (reg.type == Type::F64) reg.type = Type::F32;
    }
    for (auto* formals : {&function.parameters, &function.results}) {
      for (ir::Operand& formal : *formals) {
        if (formal.type == Type::F64) formal.type = Type::F32;
      }
    }
  }
  for (ir::Function& function : module.functions) demote(module, function);
  module.mapsF64ToF32 = false;
}

void addDefaultPrecision(ir::Instruction& instruction) {
  if (instruction.modifiers.hasAny(kRounding | ir::ModifierSet{Modifier::Approx, Modifier::Full}))
    return;
  const bool isSingle = instruction.type() == Type::F32;
  switch (instruction.opcode()) {
    case Opcode::Fma: return instruction.modifiers.insert(Modifier::Rn);
    case Opcode::Div:
    case Opcode::Rcp:
    case Opcode::Sqrt:
      return instruction.modifiers.insert(isSingle ? Modifier::Approx : Modifier::Rn);
    case Opcode::Rsqrt:
    case Opcode::Sin:
    case Opcode::Cos:
    case Opcode::Lg2:
    case Opcode::Ex2: return instruction.modifiers.insert(Modifier::Approx);
    default: return;
  }
}

bool flushesOnFirstGeneration(const ir::Instruction& instruction) {
  // A conversion to 64 bits is the one exception.
  const bool widens = instruction.is(Opcode::Cvt) && ir::widthOf(instruction.type()) == 64;
  const Type operated = instruction.is(Opcode::Set) ? instruction.types[1] : instruction.type();
  return instruction.form->allowed().has(Modifier::Ftz) && !widens &&
         (operated == Type::F32 || instruction.types[1] == Type::F32);
}

}  // namespace

void modernize(ir::Module& module) {
  if (module.mapsF64ToF32) mapF64ToF32(module);
  for (ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](ir::Instruction& instruction) {
      if (instruction.form->family == ir::Family::Float) addDefaultPrecision(instruction);
      if (module.architecture < 20 && flushesOnFirstGeneration(instruction)) {
        instruction.modifiers.insert(Modifier::Ftz);
      }
    });
  }
  module.architecture = std::max(module.architecture, 20U);
  module.version = std::max(module.version, 23U);
}

}  // namespace ptxvk::passes
