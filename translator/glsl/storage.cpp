#include "translator/glsl/storage.h"

#include "translator/ptx/ir/module.h"

namespace ptxvk::glsl {
namespace {

/// glslang would set the quiet bit of such a constant, were it ever a float.
bool isSignallingNan(const ir::Operand& operand) {
  if (!operand.isImmediate()) return false;
  if (ir::widthOf(operand.type) == 64) {
    return (operand.value << 1) - (uint64_t{0x7ff} << 53) - 1 < (uint64_t{1} << 52) - 1;
  }
  return (static_cast<uint32_t>(operand.value) << 1) - (0xffU << 24) - 1 < (1U << 23) - 1;
}

}  // namespace

std::vector<Scalar> chooseStorage(const ir::Function& function, const Target& target) {
  constexpr int64_t kNever = INT32_MIN;
  std::vector<int64_t> floatVotes(function.registers.size());
  std::vector<ir::TypeSet> usedAs(function.registers.size());
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    bool copiesSignallingNan = false;
    ir::forEachOperandLeaf(instruction, [&](const ir::Operand& operand) {
      copiesSignallingNan |= isSignallingNan(operand);
      if (!operand.isRegister()) return;
      // Moving bits about says nothing of what they mean.
      const bool isNeutral = ir::kindOf(operand.type) == ir::TypeKind::Bits &&
                             instruction.form->family != ir::Family::Bits;
      const bool isReal =
          (operand.type == ir::Type::F32 || operand.type == ir::Type::F64) &&
          ir::widthOf(operand.type) == ir::widthOf(function.registers[operand.id].type);
      if (!isNeutral) usedAs[operand.id].insert(operand.type);
      floatVotes[operand.id] += isReal ? 1 : isNeutral ? 0 : -1;
    });
    if (copiesSignallingNan) {
      ir::forEachDefinition(instruction,
                            [&](const ir::Operand& reg) { floatVotes[reg.id] = kNever; });
    }
  });

  std::vector<Scalar> storage;
  storage.reserve(floatVotes.size());
  for (size_t id = 0; id < floatVotes.size(); ++id) {
    const ir::Type type = function.registers[id].type;
    const ir::Type half = ir::widthOf(type) == 16 ? ir::Type::F16 : ir::Type::F16x2;
    if (target.has(Feature::Float16) && ir::widthOf(type) == ir::widthOf(half) &&
        usedAs[id] == ir::TypeSet{half}) {
      storage.push_back(half == ir::Type::F16 ? Scalar::F16 : Scalar::F16x2);
      continue;
    }
    const bool isReal = (floatVotes[id] > 0 || (type == ir::Type::F32 && floatVotes[id] == 0)) &&
                        (ir::widthOf(type) < 64 || target.has(Feature::Float64));
    storage.push_back(!isReal                   ? bitsScalar(type)
                      : ir::widthOf(type) == 64 ? Scalar::F64
                                                : Scalar::F32);
  }
  return storage;
}

}  // namespace ptxvk::glsl
