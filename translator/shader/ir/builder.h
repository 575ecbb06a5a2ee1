#pragma once

#include <functional>
#include <optional>

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

class Builder;

/// A value together with its builder, so that expressions can be written with C++'s operators.
struct Value {
  Builder* builder = nullptr;
  ValueId id = kNoValue;

  [[nodiscard]] Instruction& operator*() const;
  [[nodiscard]] Instruction* operator->() const { return &**this; }
  [[nodiscard]] Type type() const { return (*this)->type; }
  [[nodiscard]] Value operand(size_t index) const { return {builder, (*this)->operands[index]}; }
  [[nodiscard]] std::optional<uint64_t> constant() const;

  /// The same bits, and the same number, as another type.
  [[nodiscard]] Value as(Type other) const;
  [[nodiscard]] Value to(Type other) const;
  /// An element of a vector. A scalar is its own.
  [[nodiscard]] Value operator[](size_t index) const;
};

using Values = std::vector<Value>;

/// The second operand of an operator: a value, or a constant that takes the first one's type.
class Term {
 public:
  Term(Value value) : value_(value) {}  // NOLINT(google-explicit-constructor)
  Term(uint64_t bits) : bits_(bits) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] Value in(Builder& builder, Type type) const;

 private:
  Value value_;
  uint64_t bits_ = 0;
};

/// Appends instructions to a block.
class Builder {
 public:
  explicit Builder(Function& owner) : function(owner) {}

  Function& function;
  BlockId block = BlockId::Entry;
  /// For the instructions that follow.
  Location location;

  Value operator[](ValueId id) { return {this, id}; }

  Value add(Instruction instruction);
  Value add(Op op, Type type, const Values& operands, Flags flags = {}, uint64_t immediate = 0);

  Value leaf(Instruction instruction) { return {this, function.addLeaf(std::move(instruction))}; }
  Value constant(Type type, uint64_t bits);
  Value word(uint64_t bits) { return constant(kU32, bits); }
  Value integer(int64_t number) { return constant(kS32, static_cast<uint64_t>(number)); }
  Value boolean(bool holds) { return constant(kBool, holds ? 1 : 0); }
  Value input(std::string_view name, Type type = kU32) {
    return leaf({.op = Op::Input, .type = type, .name = name});
  }

  /// Calls of GLSL's and the support library's functions. See `Op` for the three kinds.
  Value intrinsic(std::string_view name, Type type, const Values& operands);
  Value query(std::string_view name, Type type, const Values& operands);
  Value effect(std::string_view name, const Values& operands = {}, Type type = kVoid);

  /// One element gives that element.
  Value construct(const Values& elements);

  uint32_t addVariable(Variable variable);
  /// A new variable with a first value.
  uint32_t declare(std::string_view name, Value first);
  Value get(uint32_t variable);
  void set(uint32_t variable, Value value);

  /// These add an instruction with empty blocks, which `within` fills.
  Value addIf(Value condition, Flags flags = {});
  Value addLoop(Flags flags = {});
  void within(BlockId inner, const std::function<void()>& fill);
  void breakIf(Value condition) { add(Op::BreakIf, kVoid, {condition}); }

  /// Runs `body(i)` for each `i` below a count.
  void repeat(std::string_view counter, Value count, const std::function<void(Value)>& body);

 private:
  Value call(Op op, std::string_view name, Type type, const Values& operands);
};

inline Instruction& Value::operator*() const { return builder->function[id]; }

Value binary(Op op, Value a, Term b);
Value select(Value condition, Value chosen, Term otherwise);
Value bitfieldExtract(Value value, Term first, Term count);
Value bitfieldInsert(Value base, Value field, Term first, Term count);

inline Value operator+(Value a, Term b) { return binary(Op::Add, a, b); }
inline Value operator-(Value a, Term b) { return binary(Op::Sub, a, b); }
inline Value operator*(Value a, Term b) { return binary(Op::Mul, a, b); }
inline Value operator/(Value a, Term b) { return binary(Op::Div, a, b); }
inline Value operator%(Value a, Term b) { return binary(Op::Rem, a, b); }
inline Value operator&(Value a, Term b) { return binary(Op::And, a, b); }
inline Value operator|(Value a, Term b) { return binary(Op::Or, a, b); }
inline Value operator^(Value a, Term b) { return binary(Op::Xor, a, b); }
inline Value operator<<(Value a, Term b) { return binary(Op::Shl, a, b); }
inline Value operator>>(Value a, Term b) { return binary(Op::Shr, a, b); }
inline Value operator-(Value a) { return a.builder->add(Op::Neg, a.type(), {a}); }
/// Also the negation of a condition.
inline Value operator~(Value a) { return a.builder->add(Op::Not, a.type(), {a}); }
inline Value equal(Value a, Term b) { return binary(Op::Eq, a, b); }
inline Value notEqual(Value a, Term b) { return binary(Op::Ne, a, b); }
inline Value minimum(Value a, Term b) { return binary(Op::Min, a, b); }
inline Value maximum(Value a, Term b) { return binary(Op::Max, a, b); }
inline Value negatedIf(bool negates, Value condition) { return negates ? ~condition : condition; }

/// Two words as 64 bits.
inline Value joinWords(Value low, Value high) {
  return low.builder->construct({low, high}).as(kU64);
}

}  // namespace ptxvk::shader
