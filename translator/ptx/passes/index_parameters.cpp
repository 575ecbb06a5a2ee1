#include "translator/ptx/passes/index_parameters.h"

#include <algorithm>

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::Opcode;
using ir::Operand;
using ir::Space;

/// Finds the registers that point into a kernel's parameters.
class ParameterPointers {
 public:
  ParameterPointers(const ir::Module& module, const ir::Function& kernel)
      : registers_(kernel.registers.size()), variables_(module.variables.size()) {
    for (const Operand& formal : kernel.parameters)
      variables_[formal.id] = !ir::isOpaque(module.variables[formal.id].type);
    for (bool changed = true; changed;) {
      changed = false;
      ir::forEachInstruction(kernel, [&](const ir::Instruction& instruction) {
        if (!givesPointer(instruction) || has(instruction.operands[0])) return;
        changed = registers_[instruction.operands[0].id] = true;
      });
    }
  }

  [[nodiscard]] bool has(const Operand& operand) const {
    return operand.isRegister() ? registers_[operand.id]
                                : operand.isVariable() && variables_[operand.id];
  }

  /// Whether it lets a pointer escape, or puts anything else into a register that holds one.
  [[nodiscard]] bool defeatsAnalysis(const ir::Instruction& instruction) const {
    size_t reads = 0;
    bool writes = false;
    ir::forEachSource(instruction, [&](const Operand& source) { reads += has(source) ? 1 : 0; });
    ir::forEachDefinition(instruction, [&](const Operand& reg) { writes |= has(reg); });
    if (givesPointer(instruction)) return reads != (instruction.is(Opcode::Selp) ? 2 : 1);
    if (instruction.is(Opcode::Setp)) return reads == 1;
    // It converts or tests a pointer that comes from somewhere else.
    if (instruction.space() == Space::Param && instruction.address() == nullptr) return true;
    const bool isLoad = instruction.is(Opcode::Ld) && (instruction.space() == Space::Param ||
                                                       instruction.space() == Space::Generic);
    return writes || (reads != 0 && !isLoad);
  }

 private:
  [[nodiscard]] bool givesPointer(const ir::Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (!instruction.hasResult() || !operands[0].isRegister()) return false;
    switch (instruction.opcode()) {
      case Opcode::Cvta: return instruction.space() == Space::Param && has(operands[1]);
      case Opcode::Mov:
      case Opcode::Cvt:
      case Opcode::Sub: return has(operands[1]);
      case Opcode::Add:
      case Opcode::Selp: return has(operands[1]) || has(operands[2]);
      case Opcode::Mad: return has(operands[3]);
      default: return false;
    }
  }

  std::vector<bool> registers_;
  std::vector<bool> variables_;
};

}  // namespace

bool indexParametersInPlace(const ir::Module& module, ir::Function& kernel) {
  const ParameterPointers pointers(module, kernel);
  bool isPossible = true;
  ir::forEachInstruction(kernel, [&](const ir::Instruction& instruction) {
    isPossible &= !pointers.defeatsAnalysis(instruction);
  });
  if (!isPossible) return false;
  ir::rewriteInstructions(module, kernel, [&](ir::Instruction& instruction, ir::Builder& builder) {
    if (instruction.is(Opcode::Cvta) && pointers.has(instruction.operands[1])) {
      builder.emit({"mov", {}, {instruction.type()}}, instruction.operands).guard =
          instruction.guard;
      return;
    }
    if (instruction.is(Opcode::Ld) && pointers.has(instruction.address()->base()))
      instruction.setSpace(Space::Param);
    builder.append(std::move(instruction));
  });
  return true;
}

}  // namespace ptxvk::passes
