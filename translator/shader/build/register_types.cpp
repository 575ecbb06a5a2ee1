#include "translator/shader/build/register_types.h"

#include "translator/ptx/ir/module.h"

namespace ptxvk::shader {

Type bitsTypeOf(ir::Type type) {
  if (type == ir::Type::Pred) return kBool;
  return ir::widthOf(type) == 64 ? kU64 : kU32;
}

Type naturalTypeOf(ir::Type type) {
  if (type == ir::Type::F32) return kF32;
  if (type == ir::Type::F64) return kF64;
  return ir::isSigned(type) ? signedOf(bitsTypeOf(type)) : bitsTypeOf(type);
}

std::vector<Type> chooseRegisterTypes(const ir::Function& function) {
  std::vector<int64_t> floatVotes(function.registers.size());
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    ir::forEachOperandLeaf(instruction, [&](const ir::Operand& operand) {
      if (!operand.isRegister()) return;
      // Moving bits about says nothing of what they mean.
      const bool isNeutral = ir::kindOf(operand.type) == ir::TypeKind::Bits &&
                             instruction.form->family != ir::Family::Bits;
      const bool isReal =
          naturalTypeOf(operand.type).isFloat() &&
          ir::widthOf(operand.type) == ir::widthOf(function.registers[operand.id].type);
      floatVotes[function.storageOf(operand.id)] += isReal ? 1 : isNeutral ? 0 : -1;
    });
  });

  std::vector<Type> types;
  types.reserve(floatVotes.size());
  for (ir::RegisterId id = 0; id < floatVotes.size(); ++id) {
    const ir::Type type = function.registers[id].type;
    const int64_t votes = floatVotes[function.storageOf(id)];
    const bool isReal = votes > 0 || (type == ir::Type::F32 && votes == 0);
    types.push_back(!isReal ? bitsTypeOf(type) : ir::widthOf(type) == 64 ? kF64 : kF32);
  }
  return types;
}

}  // namespace ptxvk::shader
