#pragma once

#include <array>
#include <cstdint>

#include "translator/ptx/ir/opcodes.h"

// The instructions whose results depend on their operands alone.
namespace ptxvk::ir {
struct Instruction;
}

namespace ptxvk::reference {

/// The bits of an instruction's sources or results, one for each leaf of its operands. A source has
/// no bits past its type's width; those of a result are ignored.
using Values = std::array<uint64_t, 32>;

__extension__ using Int128 = __int128;

/// An instruction, with what old targets leave implicit spelled out.
struct Operation {
  const ir::Instruction* instruction = nullptr;
  ir::Opcode opcode{};
  ir::Family family{};
  ir::ModifierSet modifiers{};
  std::array<ir::Type, 4> types{};
  /// Of the first type.
  uint32_t width = 0;
  bool isSigned = false;
  uint32_t sourceCount = 0;
  uint32_t resultCount = 0;

  [[nodiscard]] bool is(ir::Opcode other) const { return opcode == other; }
  [[nodiscard]] bool has(ir::Modifier modifier) const { return modifiers.has(modifier); }
};

inline Int128 integerOf(uint64_t bits, uint32_t width, bool isSigned) {
  return isSigned ? Int128{ir::signExtend(bits, width)} : Int128{bits & ir::lowBits(width)};
}

inline Int128 saturate(Int128 value, uint32_t width, bool isSigned) {
  const Int128 largest = ir::lowBits(isSigned ? width - 1 : width);
  const Int128 least = isSigned ? -largest - 1 : 0;
  return value < least ? least : value > largest ? largest : value;
}

inline uint64_t fieldOf(uint64_t bits, uint32_t index, uint32_t width) {
  return bits >> (index * width) & ir::lowBits(width);
}

void evaluateInteger(const Operation& operation, const Values& in, Values& out);
void evaluateCarry(const Operation& operation, const Values& in, Values& out, bool& carry);
void evaluateBits(const Operation& operation, const Values& in, Values& out);
void evaluateMove(const Operation& operation, const Values& in, Values& out);
void evaluateFloat(const Operation& operation, const Values& in, Values& out);
void evaluateCompare(const Operation& operation, const Values& in, Values& out);
void evaluateConvert(const Operation& operation, const Values& in, Values& out);
void evaluateVideo(const Operation& operation, const Values& in, Values& out);

/// Throws `DiagnosticError` for selectors that a video instruction cannot take.
void checkVideo(const Operation& operation);

/// Whether the operation's comparison holds. Both flags are false for equal or unordered values.
bool holds(const Operation& operation, bool isLess, bool isGreater, bool isUnordered = false);

/// What an atomic, a reduction or `redux` makes of an integer and its operands.
uint64_t combineIntegers(const Operation& operation, bool isSigned, uint64_t old, uint64_t operand,
                         uint64_t replacement = 0);

}  // namespace ptxvk::reference
