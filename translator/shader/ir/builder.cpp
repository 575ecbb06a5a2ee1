#include "translator/shader/ir/builder.h"

#include <utility>

#include "translator/ptx/ir/types.h"

namespace ptxvk::shader {

std::optional<uint64_t> Value::constant() const {
  return (*this)->is(Op::Constant) ? std::optional((*this)->immediate) : std::nullopt;
}

Value Value::as(Type other) const {
  return type() == other ? *this : builder->add(Op::Bitcast, other, {*this});
}

Value Value::to(Type other) const {
  if (type().isInteger() && other.isInteger() && type().width() == other.width()) return as(other);
  return builder->add(Op::Convert, other, {*this});
}

Value Value::operator[](size_t index) const {
  return type().length == 1 ? *this
                            : builder->add(Op::Extract, type().element(), {*this}, {}, index);
}

Value Term::in(Builder& builder, Type type) const {
  return value_.builder != nullptr ? value_ : builder.constant(type, bits_);
}

Value Builder::add(Instruction instruction) {
  instruction.location = location;
  const ValueId id = function.add(std::move(instruction));
  function[block].push_back(id);
  return {this, id};
}

Value Builder::add(Op op, Type type, const Values& operands, Flags flags, uint64_t immediate) {
  Instruction instruction{.op = op, .type = type, .flags = flags, .immediate = immediate};
  instruction.operands.reserve(operands.size());
  for (const Value operand : operands) instruction.operands.push_back(operand.id);
  return add(std::move(instruction));
}

Value Builder::constant(Type type, uint64_t bits) {
  return leaf({.type = type, .immediate = bits & ir::lowBits(type.width() * type.length)});
}

Value Builder::call(Op op, std::string_view name, Type type, const Values& operands) {
  const Value result = add(op, type, operands);
  result->name = name;
  return result;
}

Value Builder::intrinsic(std::string_view name, Type type, const Values& operands) {
  return call(Op::Intrinsic, name, type, operands);
}

Value Builder::query(std::string_view name, Type type, const Values& operands) {
  return call(Op::Query, name, type, operands);
}

Value Builder::effect(std::string_view name, const Values& operands, Type type) {
  return call(Op::Effect, name, type, operands);
}

Value Builder::construct(const Values& elements) {
  if (elements.size() == 1) return elements[0];
  return add(Op::Construct, vectorOf(elements[0].type(), elements.size()), elements);
}

uint32_t Builder::addVariable(Variable variable) {
  function.variables.push_back(variable);
  return static_cast<uint32_t>(function.variables.size() - 1);
}

uint32_t Builder::declare(std::string_view name, Value first) {
  const uint32_t variable = addVariable({first.type(), name});
  set(variable, first);
  return variable;
}

Value Builder::get(uint32_t variable) {
  return add(Op::Get, function.variables[variable].type, {}, {}, variable);
}

void Builder::set(uint32_t variable, Value value) { add(Op::Set, kVoid, {value}, {}, variable); }

Value Builder::addIf(Value condition, Flags flags) {
  return add({.op = Op::If,
              .operands = {condition.id},
              .flags = flags,
              .body = function.addBlock(),
              .otherwise = function.addBlock()});
}

Value Builder::addLoop(Flags flags) {
  return add({.op = Op::Loop,
              .flags = flags,
              .body = function.addBlock(),
              .otherwise = function.addBlock()});
}

void Builder::within(BlockId inner, const std::function<void()>& fill) {
  const BlockId outer = std::exchange(block, inner);
  fill();
  block = outer;
}

void Builder::repeat(std::string_view counter, Value count,
                     const std::function<void(Value)>& body) {
  const uint32_t variable = declare(counter, word(0));
  within(addLoop()->body, [&] {
    body(get(variable));
    const Value next = get(variable) + 1;
    set(variable, next);
    breakIf(binary(Op::Ge, next, count));
  });
}

Value binary(Op op, Value a, Term b) {
  Builder& builder = *a.builder;
  const bool shifts = op == Op::Shl || op == Op::Shr;
  return builder.add(op, isComparison(op) ? kBool : a.type(),
                     {a, b.in(builder, shifts ? kU32 : a.type())});
}

Value select(Value condition, Value chosen, Term otherwise) {
  Builder& builder = *chosen.builder;
  return builder.add(Op::Select, chosen.type(),
                     {condition, chosen, otherwise.in(builder, chosen.type())});
}

Value bitfieldExtract(Value value, Term first, Term count) {
  Builder& builder = *value.builder;
  return builder.intrinsic("bitfieldExtract", value.type(),
                           {value, first.in(builder, kS32), count.in(builder, kS32)});
}

Value bitfieldInsert(Value base, Value field, Term first, Term count) {
  Builder& builder = *base.builder;
  return builder.intrinsic("bitfieldInsert", base.type(),
                           {base, field, first.in(builder, kS32), count.in(builder, kS32)});
}

}  // namespace ptxvk::shader
