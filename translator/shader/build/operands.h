#pragma once

#include <span>

#include "translator/ptx/ir/special_registers.h"
#include "translator/shader/build/kernel_build.h"
#include "translator/shader/build/register_types.h"
#include "translator/shader/ir/builder.h"

namespace ptxvk::shader {

/// Reads and writes the operands of one PTX instruction. A register of under 32 bits is held in a
/// word whose other bits are clear.
class Operands {
 public:
  Operands(KernelBuild& build, ir::FunctionId owner, Builder& builder,
           const ir::Instruction& current)
      : kernel(build), function(owner), out(builder), instruction(current) {}

  KernelBuild& kernel;
  const ir::FunctionId function;
  Builder& out;
  const ir::Instruction& instruction;

  [[nodiscard]] const ir::Operand& operand(size_t index) const {
    return instruction.operands[index];
  }
  [[nodiscard]] size_t count() const { return instruction.operands.size(); }
  [[nodiscard]] bool is(ir::Opcode opcode) const { return instruction.is(opcode); }
  [[nodiscard]] bool has(ir::Modifier modifier) const { return instruction.has(modifier); }
  [[nodiscard]] ir::Type type() const { return instruction.type(); }
  [[nodiscard]] uint32_t width() const { return ir::widthOf(type()); }
  [[nodiscard]] Type pointerType() const { return bitsTypeOf(kernel.ptx.pointerType()); }

  /// An operand's bits as `type`. A narrow one is sign-extended for a signed `type`.
  [[nodiscard]] Value read(const ir::Operand& source, Type type) const;
  /// Operand `index` in the type that is natural to its PTX type, and as unsigned bits.
  [[nodiscard]] Value value(size_t index) const {
    return read(operand(index), naturalTypeOf(operand(index).type));
  }
  [[nodiscard]] Value bits(size_t index) const {
    return read(operand(index), bitsTypeOf(operand(index).type));
  }
  /// The type that copies an operand with the fewest casts.
  [[nodiscard]] Type cheapestType(const ir::Operand& operand) const;

  enum class Excess : uint8_t { MayBeSet, Clear };
  /// Stores a value of the operand's type in its register. `excess` is about the bits above a
  /// narrow type.
  void write(const ir::Operand& result, Value value, Excess excess = Excess::MayBeSet) const;
  void result(Value value, Excess excess = Excess::MayBeSet) const {
    write(operand(0), value, excess);
  }

  /// Packs operands of one type into words, the first in the lowest bits, and the reverse.
  [[nodiscard]] Values packWords(std::span<const ir::Operand> parts) const;
  void unpackWords(std::span<const ir::Operand> parts, const Values& words) const;

  [[nodiscard]] Value special(ir::Special special, uint64_t axis = 0) const;
  /// A variable's offset in its space, and the address of an offset in the module's block.
  [[nodiscard]] Value offsetOf(ir::VariableId id) const;
  [[nodiscard]] Value inModuleBlock(Value offset) const;

  [[noreturn]] void refuse(std::string_view why) const;

 private:
  [[nodiscard]] Value stored(const ir::Operand& source, Type wanted) const;
  [[nodiscard]] uint32_t variableOf(const ir::Operand& reg) const;
  [[nodiscard]] uint32_t capacityOf(const ir::Operand& reg) const;
};

/// The elements of a vector.
Values elementsOf(Value vector);

}  // namespace ptxvk::shader
