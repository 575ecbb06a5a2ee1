#pragma once

#include <optional>
#include <string>
#include <vector>

#include "translator/abi/fault.h"
#include "translator/diagnostic.h"
#include "translator/ptx/ir/opcodes.h"
#include "translator/ptx/ir/special_registers.h"

namespace ptxvk::ir {

/// Indices into `Function::registers`, `Function::blocks`, `Module::variables` and
/// `Module::functions`.
using RegisterId = uint32_t;
using BlockId = uint32_t;
using VariableId = uint32_t;
using FunctionId = uint32_t;

struct Operand {
  enum class Kind : uint8_t {
    Sink,       ///< `_`
    Register,   ///< `id`; in a video instruction, `value` holds the selector's letters.
    Immediate,  ///< The bits in `value`.
    Special,    ///< `id` is a `Special`, `value` the component.
    Variable,   ///< The address of variable `id`, plus `value`.
    Function,   ///< `id`
    List,       ///< `{a, b}`, or a call's `(a, b)`.
    Pair,       ///< `a|b`
    Address,    ///< `[base + value]`; the base is the one element.
    Image,      ///< `[handle]`, `[handle, {coordinates}]` or `[handle, sampler, {coordinates}]`
  };

  Kind kind = Kind::Sink;
  /// The type at which the instruction reads or writes it. A register may be wider.
  Type type = Type::None;
  bool negated = false;
  uint32_t id = 0;
  uint64_t value = 0;
  std::vector<Operand> elements{};

  static Operand reg(RegisterId id) { return {.kind = Kind::Register, .id = id}; }
  static Operand immediate(uint64_t bits) { return {.kind = Kind::Immediate, .value = bits}; }
  static Operand variable(VariableId id, uint64_t offset = 0) {
    return {.kind = Kind::Variable, .id = id, .value = offset};
  }
  static Operand function(FunctionId id) { return {.kind = Kind::Function, .id = id}; }
  static Operand list(std::vector<Operand> elements) {
    return {.kind = Kind::List, .elements = std::move(elements)};
  }
  static Operand address(Operand base, uint64_t displacement = 0) {
    return {.kind = Kind::Address, .value = displacement, .elements = {std::move(base)}};
  }

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool isRegister() const { return kind == Kind::Register; }
  [[nodiscard]] bool isImmediate() const { return kind == Kind::Immediate; }
  [[nodiscard]] bool isVariable() const { return kind == Kind::Variable; }
  [[nodiscard]] const Operand& base() const { return elements.front(); }
  [[nodiscard]] Operand& base() { return elements.front(); }
  /// The text of a register's selector, such as `b0` or `h10`.
  [[nodiscard]] std::string selector() const;
  /// The elements of a list or pair, or else the operand itself.
  [[nodiscard]] std::span<const Operand> members() const {
    return is(Kind::List) || is(Kind::Pair) ? std::span(elements) : std::span(this, 1);
  }
};

/// Calls `visit` on each operand that has no elements. `Op` is `Operand` or `const Operand`.
template <typename Op, typename Visit>
void forEachLeaf(Op& operand, Visit&& visit) {
  if (operand.kind < Operand::Kind::List) {
    visit(operand);
    return;
  }
  for (auto& element : operand.elements) forEachLeaf(element, visit);
}

/// An instruction's name and suffixes.
struct Mnemonic {
  std::string_view name;
  ModifierSet modifiers{};
  std::array<Type, 4> types{};
};

/// The lanes that a warp operation with `.sync` waits for.
enum class Awaits : uint8_t {
  Members,    ///< Those of its mask, which may be at other instructions of its kind.
  WholeWarp,  ///< It is part of an `.aligned` instruction, which all lanes reach together.
  Nobody,     ///< A pass has added it, for the lanes that are there.
};

struct Instruction {
  const Form* form = nullptr;
  ModifierSet modifiers;
  std::array<Type, 4> types{};
  /// What a `trap` tells the host.
  Fault fault = Fault::Trap;
  Awaits awaits = Awaits::Members;
  /// Of a `bar.warp.sync` that a pass has added between accesses to shared memory.
  bool ordersOnlyShared = false;
  /// Of a generic access, once `resolveAddressSpaces` has found where it may go.
  SpaceSet possibleSpaces{};
  Location location;
  /// The predicate after `@`.
  std::optional<Operand> guard;
  std::vector<Operand> operands;

  [[nodiscard]] Opcode opcode() const { return form->opcode; }
  [[nodiscard]] bool is(Opcode other) const { return form->opcode == other; }
  [[nodiscard]] bool has(Modifier modifier) const { return modifiers.has(modifier); }
  [[nodiscard]] bool has(Effect effect) const { return form->effects.has(effect); }
  [[nodiscard]] Type type() const { return types[0]; }
  [[nodiscard]] Space space() const { return spaceOf(modifiers); }
  [[nodiscard]] bool mayAccess(Space other) const {
    return space() == other || possibleSpaces.has(other);
  }
  /// Whether it loads what no thread of the launch changes.
  [[nodiscard]] bool isReadOnly() const {
    return space() == Space::Param || space() == Space::Const || has(Modifier::Nc);
  }
  [[nodiscard]] Mnemonic mnemonic() const { return {form->name, modifiers, types}; }
  [[nodiscard]] bool hasResult() const { return isResult(form->operands[0]); }
  [[nodiscard]] bool isIndirectCall() const {
    return is(Opcode::Call) && !operands[1].is(Operand::Kind::Function);
  }
  [[nodiscard]] bool isCollective() const {
    return has(Effect::WarpCollective) || has(Effect::BlockCollective);
  }
  [[nodiscard]] uint32_t vectorLength() const {
    return has(Modifier::V8) ? 8 : has(Modifier::V4) ? 4 : has(Modifier::V2) ? 2 : 1;
  }
  /// The `[address]` operand of a memory access, or null.
  [[nodiscard]] const Operand* address() const;
  [[nodiscard]] Operand* address();

  /// The barrier's thread count, or null if it waits for the whole block.
  [[nodiscard]] const Operand* threadCount() const;

  /// Moves an access to another space, dropping the qualifiers that mean nothing there.
  void setSpace(Space space);
};

/// The text before an instruction's operands, such as `ld.global.v2.f32`.
std::string spell(const Mnemonic& mnemonic);
inline std::string spell(const Instruction& instruction) { return spell(instruction.mnemonic()); }

/// Calls `visit` on each leaf of the guard and of the operands that are read.
template <typename Inst, typename Visit>
void forEachSource(Inst& instruction, Visit&& visit) {
  if (instruction.guard) visit(*instruction.guard);
  for (size_t i = instruction.hasResult() ? 1 : 0; i < instruction.operands.size(); ++i) {
    forEachLeaf(instruction.operands[i], visit);
  }
}

/// Calls `visit` on each register that is written.
template <typename Inst, typename Visit>
void forEachDefinition(Inst& instruction, Visit&& visit) {
  if (!instruction.hasResult()) return;
  forEachLeaf(instruction.operands[0], [&](auto& leaf) {
    if (leaf.isRegister()) visit(leaf);
  });
}

template <typename Inst, typename Visit>
void forEachOperandLeaf(Inst& instruction, Visit&& visit) {
  if (instruction.guard) visit(*instruction.guard);
  for (auto& operand : instruction.operands) forEachLeaf(operand, visit);
}

}  // namespace ptxvk::ir
