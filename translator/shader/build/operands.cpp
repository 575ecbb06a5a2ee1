#include "translator/shader/build/operands.h"

#include <fmt/format.h>

#include "translator/shader/build/families.h"

namespace ptxvk::shader {

using ir::Operand;

uint32_t Operands::capacityOf(const Operand& reg) const {
  return ir::widthOf(kernel.ptx.functions[function].registers[reg.id].type);
}

uint32_t Operands::variableOf(const Operand& reg) const {
  return kernel.ptx.functions[function].storageOf(reg.id);
}

Type Operands::cheapestType(const Operand& operand) const {
  const Type bits = bitsTypeOf(operand.type);
  if (!operand.isRegister() || ir::widthOf(operand.type) < 32) return bits;
  const Type held = out.function.variables[variableOf(operand)].type;
  return held.width() == bits.width() ? held : bits;
}

Value Operands::read(const Operand& source, Type type) const {
  const uint32_t bitCount = ir::widthOf(source.type);
  const bool extendsSign = type == kS32 && bitCount < 32;
  if (source.isImmediate()) {
    if (type == kBool) return out.boolean(source.value != 0);
    return out.constant(type, extendsSign
                                  ? static_cast<uint64_t>(ir::signExtend(source.value, bitCount))
                                  : source.value & ir::lowBits(bitCount));
  }
  Value value = stored(source, type);
  if (type == kBool) return negatedIf(source.negated, value);
  if (value.type().isWide() != type.isWide())
    value = value.as(unsignedOf(value.type())).to(unsignedOf(type));
  if (extendsSign) return bitfieldExtract(value.as(kS32), 0, bitCount);
  if (bitCount < 32 && (!source.isRegister() || capacityOf(source) > bitCount))
    value = value.as(unsignedOf(type)) & ir::lowBits(bitCount);
  return value.as(type);
}

Value Operands::stored(const Operand& source, Type wanted) const {
  if (source.isRegister()) return out.get(variableOf(source));
  if (!source.isVariable()) return special(static_cast<ir::Special>(source.id), source.value);
  const ir::Variable& variable = kernel.ptx.variables[source.id];
  if (ir::isOpaque(variable.type)) return loadHandle(*this, source.id);
  const Value offset = offsetOf(source.id) + source.value;
  if (variable.space != ir::Space::Global) return offset;
  if (!wanted.isWide() && pointerType().isWide()) refuse("cannot hold a global address in 32 bits");
  return inModuleBlock(offset);
}

void Operands::write(const Operand& result, Value value, Excess excess) const {
  if (!result.isRegister()) return;
  const Type held = out.function.variables[variableOf(result)].type;
  const uint32_t bitCount = ir::widthOf(result.type);
  const uint32_t capacity = capacityOf(result);
  const bool extendsSign = ir::isSigned(result.type) && capacity > bitCount;
  if (held != kBool && bitCount < 32) {
    if (extendsSign) value = bitfieldExtract(value.as(kS32), 0, bitCount);
    if (extendsSign ? capacity < 32 : excess == Excess::MayBeSet)
      value = value.as(kU32) & ir::lowBits(extendsSign ? capacity : bitCount);
  }
  if (held.isWide() && !value.type().isWide())
    value = extendsSign ? value.as(kS32).to(kS64) : value.as(kU32).to(kU64);
  value = value.as(held);
  if (value->label.empty() && value->kind() != OpKind::Leaf)
    value->label = out.function.variables[result.id].name;
  out.set(variableOf(result), value);
}

Values Operands::packWords(std::span<const Operand> parts) const {
  const uint32_t partWidth = ir::widthOf(parts[0].type);
  Values words;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Value part = read(parts[i], bitsTypeOf(parts[i].type));
    if (partWidth == 64) {
      words.push_back(part.to(kU32));
      words.push_back((part >> 32).to(kU32));
    } else if (const size_t shift = i * partWidth % 32; shift == 0) {
      words.push_back(part);
    } else {
      words.back() = words.back() | part << shift;
    }
  }
  return words;
}

void Operands::unpackWords(std::span<const Operand> parts, const Values& words) const {
  const uint32_t partWidth = ir::widthOf(parts[0].type);
  for (size_t i = 0; i < parts.size(); ++i) {
    const Value word = words[i * partWidth / 32];
    write(parts[i],
          partWidth == 64 ? joinWords(word, words[2 * i + 1]) : word >> (i * partWidth % 32));
  }
}

Value Operands::special(ir::Special special, uint64_t axis) const {
  using enum ir::Special;
  if (!ir::isClock(special))
    return out.add(Op::Special, kU32, {}, {}, static_cast<uint64_t>(special) * 4 + axis);
  const Value clock = out.effect("ptxClock", {}, kU64);
  if (special == Clock64 || special == GlobalTimer) return clock;
  return (special == ClockHi || special == GlobalTimerHi ? clock >> 32 : clock).to(kU32);
}

Value Operands::offsetOf(ir::VariableId id) const {
  return out.leaf({.op = Op::Symbol, .type = kU32, .immediate = id});
}

Value Operands::inModuleBlock(Value offset) const {
  return out.input("ptxVariables", pointerType()) + offset.to(pointerType());
}

void Operands::refuse(std::string_view why) const {
  throw DiagnosticError(instruction.location, fmt::format("'{}' {}", ir::spell(instruction), why));
}

Values elementsOf(Value vector) {
  Values elements;
  for (size_t i = 0; i < vector.type().length; ++i) elements.push_back(vector[i]);
  return elements;
}

}  // namespace ptxvk::shader
