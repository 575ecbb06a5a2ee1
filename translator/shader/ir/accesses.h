#pragma once

#include "translator/shader/ir/builder.h"

// What is shared by the code that makes loads, stores and atomics.
namespace ptxvk::shader {

inline bool isAccess(const Instruction& instruction) {
  return instruction.is(Op::Load) || instruction.is(Op::Store) || instruction.is(Op::Atomic);
}

/// An access through a generic pointer has several of these.
inline constexpr Flags kSpaces{Flag::Global, Flag::Shared, Flag::Local};

/// Where an access goes, and how.
struct Address {
  Value base;
  uint64_t displacement = 0;
  Flags flags;

  static Address of(Value access) { return {access.operand(0), access->immediate, access->flags}; }

  [[nodiscard]] Value whole() const { return displacement == 0 ? base : base + displacement; }
  [[nodiscard]] Address plus(uint64_t bytes) const { return {base, displacement + bytes, flags}; }
  /// The word that holds the addressed byte, and where that byte starts in it, as an `S32`.
  [[nodiscard]] Address word() const;
  [[nodiscard]] Value bitInWord() const;

  [[nodiscard]] Value load(Type type) const;
  void store(Value value) const;
  [[nodiscard]] Value atomic(std::string_view function, const Values& operands) const;
  /// Atomically replaces the bits that are there by `update(old)`, and returns the old ones.
  Value swapLoop(Type type, const std::function<Value(Value)>& update) const;
};

}  // namespace ptxvk::shader
