#include "translator/glsl/expressions.h"

#include <bit>

#include "translator/glsl/identifiers.h"
#include "translator/glsl/spelling.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::glsl {

using namespace shader;
using Level = ExpressionWriter::Level;
using Form = Layout::Form;

namespace {

struct Operator {
  std::string_view text;
  Level level = Level::Primary;
};

/// With the level `Primary`, it is a function.
Operator operatorOf(Op op, Type type) {
  const bool isLogical = type == kBool;
  switch (op) {
    case Op::Add: return {"+", Level::Sum};
    case Op::Sub: return {"-", Level::Sum};
    case Op::Mul: return {"*", Level::Product};
    case Op::Div: return {"/", Level::Product};
    case Op::Rem: return {"%", Level::Product};
    case Op::Neg: return {"-", Level::Unary};
    case Op::Not: return {isLogical ? "!" : "~", Level::Unary};
    case Op::And: return isLogical ? Operator{"&&", Level::Logical} : Operator{"&", Level::Bitwise};
    case Op::Or: return isLogical ? Operator{"||", Level::Logical} : Operator{"|", Level::Bitwise};
    case Op::Xor:
      return isLogical ? Operator{"!=", Level::Comparison} : Operator{"^", Level::Bitwise};
    case Op::Shl: return {"<<", Level::Shift};
    case Op::Shr: return {">>", Level::Shift};
    case Op::Eq: return {"==", Level::Comparison};
    case Op::Ne: return {"!=", Level::Comparison};
    case Op::Lt: return {"<", Level::Comparison};
    case Op::Le: return {"<=", Level::Comparison};
    case Op::Gt: return {">", Level::Comparison};
    case Op::Ge: return {">=", Level::Comparison};
    case Op::Select: return {"?", Level::Any};
    case Op::Convert:
    case Op::Construct: return {nameOf(type)};
    case Op::Rsqrt: return {"inversesqrt"};
    default: return {infoOf(op).name};
  }
}

/// The amount, if adding this value reads better as subtracting one.
std::optional<uint64_t> subtractedBy(const Instruction& term) {
  if (!term.is(Op::Constant) || !term.type.isInteger()) return std::nullopt;
  const int64_t amount = ir::signExtend(term.immediate, term.type.width());
  return amount < 0 && amount > -(int64_t{1} << 24) ? std::optional<uint64_t>(-amount)
                                                    : std::nullopt;
}

}  // namespace

ExpressionWriter::ExpressionWriter(const Function& function, const Layout& layout,
                                   const Usage& usage, std::string& text)
    : function_(function),
      layout_(layout),
      usage_(usage),
      text_(text),
      variables_(function.variables.size()),
      parameters_(function.parameters.size()) {}

std::string ExpressionWriter::claim(std::string_view wanted) {
  return names_.claim(localIdentifier(wanted));
}

const std::string& ExpressionWriter::nameOfVariable(uint64_t variable) {
  const std::string_view wanted = function_.variables[variable].name;
  if (variables_[variable].empty()) variables_[variable] = claim(wanted.empty() ? "kept" : wanted);
  return variables_[variable];
}

const std::string& ExpressionWriter::nameOfParameter(uint64_t index) {
  if (parameters_[index].empty()) parameters_[index] = claim(function_.parameters[index].name);
  return parameters_[index];
}

const std::string& ExpressionWriter::nameOfValue(ValueId id, uint64_t result) {
  std::string& name = values_[result << 32 | indexOf(id)];
  if (!name.empty()) return name;
  const Instruction& value = function_[id];
  if (!value.label.empty()) return name = claim(value.label);
  if (value.is(Op::Get)) return name = claim("old_" + nameOfVariable(value.immediate));
  if (value.is(Op::Load)) return name = claim("loaded");
  if (value.is(Op::Call)) return name = claim("returned");
  return name = claim(value.type == kBool ? "holds" : "value");
}

bool ExpressionWriter::isSpelledOut(ValueId id) const {
  return function_[id].kind() == OpKind::Leaf || layout_.formOf(id) == Form::Inline;
}

Level ExpressionWriter::levelOf(ValueId id) const {
  const Instruction& value = function_[id];
  if (!isSpelledOut(id)) return Level::Primary;
  if (!value.is(Op::Constant)) return operatorOf(value.op, value.type).level;
  const bool hasSign = value.type.isSigned() || value.type.isFloat();
  return hasSign && value.immediate >> (value.type.width() - 1) != 0 ? Level::Unary
                                                                     : Level::Primary;
}

void ExpressionWriter::use(ValueId id, Level loosest) {
  if (!isSpelledOut(id)) {
    const bool isAssigned = layout_.formOf(id) == Form::Assigned;
    text_ += isAssigned ? nameOfVariable(function_[layout_.assignmentOf(id)].immediate)
                        : nameOfValue(id);
    return;
  }
  const bool needsParentheses = levelOf(id) > loosest;
  if (needsParentheses) text_ += '(';
  define(id);
  if (needsParentheses) text_ += ')';
}

void ExpressionWriter::useNegated(ValueId condition) {
  const Instruction& value = function_[condition];
  if (isSpelledOut(condition) && value.is(Op::Not)) return use(value.operands[0]);
  if (isSpelledOut(condition) && isComparison(value.op) &&
      !function_[value.operands[0]].type.isFloat())
    return writeInfix(value, inverseOf(value.op));
  text_ += '!';
  use(condition, Level::Primary);
}

void ExpressionWriter::writeLeaf(const Instruction& leaf) {
  switch (leaf.op) {
    case Op::Constant: text_ += literal(leaf.immediate, leaf.type); break;
    case Op::Parameter: text_ += nameOfParameter(leaf.immediate); break;
    case Op::Argument: text_ += usage_.arguments.at(leaf.immediate).name; break;
    case Op::Symbol: text_ += usage_.symbols.at(leaf.immediate); break;
    default: text_ += leaf.name;
  }
}

/// Operators whose precedence few remember get parentheses, except in a chain of the same one.
void ExpressionWriter::writeInfix(const Instruction& instruction, Op op) {
  const auto [spelling, level] = operatorOf(op, instruction.type);
  const Level inner = level == Level::Sum          ? Level::Product
                      : level == Level::Comparison ? Level::Sum
                      : level == Level::Logical    ? Level::Comparison
                                                   : Level::Unary;
  const bool chains = level <= Level::Sum ||
                      (level != Level::Comparison && function_[instruction.operands[0]].is(op));
  use(instruction.operands[0], chains ? level : inner);
  const Instruction& second = function_[instruction.operands[1]];
  if (const std::optional<uint64_t> amount = op == Op::Add ? subtractedBy(second) : std::nullopt) {
    text_ += " - " + literal(*amount, second.type);
    return;
  }
  ((text_ += ' ') += spelling) += ' ';
  if (level == Level::Shift && second.is(Op::Constant)) {
    text_ += std::to_string(second.immediate);
  } else {
    use(instruction.operands[1], inner);
  }
}

bool ExpressionWriter::writeCompoundAssignment(const Instruction& set) {
  const ValueId id = set.operands[0];
  const Instruction& sum = function_[id];
  const bool isDefinedHere =
      layout_.formOf(id) == Form::Inline ||
      (layout_.formOf(id) == Form::Assigned && &function_[layout_.assignmentOf(id)] == &set);
  if (!isDefinedHere || !sum.is(Op::Add) || sum.type.isFloat()) return false;
  for (const size_t side : {0, 1}) {
    const Instruction& old = function_[sum.operands[side]];
    if (!old.is(Op::Get) || old.immediate != set.immediate || !isSpelledOut(sum.operands[side]))
      continue;
    const std::optional<uint64_t> amount = subtractedBy(function_[sum.operands[1 - side]]);
    text_ += amount ? " -= " + literal(*amount, sum.type) : " += ";
    if (!amount) use(sum.operands[1 - side]);
    return true;
  }
  return false;
}

void ExpressionWriter::writeCall(std::string_view function, const Instruction& instruction) {
  (text_ += function) += '(';
  for (const ValueId& operand : instruction.operands) {
    if (&operand != instruction.operands.data()) text_ += ", ";
    use(operand);
  }
  text_ += ')';
}

void ExpressionWriter::writeReference(const Instruction& reference) {
  const bool isBuffer = reference.has(Flag::Global);
  // An offset in shared memory is in bytes, and its array is not.
  const int shift = reference.has(Flag::Shared) ? std::countr_zero(reference.type.bytes()) : 0;
  text_ += containerOf(reference);
  if (reference.operands.size() > 1) {
    text_ += '[';
    use(reference.operands[1]);
    text_ += ']';
  }
  text_ += isBuffer ? '(' : '[';
  if (!reference.name.empty()) (text_ += reference.name) += '(';
  use(reference.operands[0], shift != 0 && reference.name.empty() ? Level::Unary : Level::Any);
  if (!reference.name.empty()) text_ += ')';
  if (shift != 0) text_ += " >> " + std::to_string(shift);
  text_ += isBuffer ? ").value" : "]";
}

void ExpressionWriter::define(ValueId id) {
  const Instruction& value = function_[id];
  if (value.kind() == OpKind::Leaf) return writeLeaf(value);
  switch (value.op) {
    case Op::Get: text_ += nameOfVariable(value.immediate); return;
    case Op::Result: text_ += nameOfValue(value.operands[0], value.immediate); return;
    case Op::Copy:
    case Op::Load: return use(value.operands[0]);
    case Op::Reference: return writeReference(value);
    case Op::Call: return writeCall(usage_.functions[value.immediate], value);
    case Op::Intrinsic:
    case Op::Query:
    case Op::Effect: return writeCall(value.name, value);
    case Op::Extract:
      use(value.operands[0], Level::Primary);
      (text_ += '.') += "xyzw"[value.immediate];
      return;
    case Op::Bitcast: {
      const auto [before, after] = bitcast(function_[value.operands[0]].type, value.type);
      text_ += before;
      use(value.operands[0], before.empty() ? Level::Primary : Level::Any);
      text_ += after;
      return;
    }
    case Op::Select:
      use(value.operands[0], Level::Logical);
      text_ += " ? ";
      use(value.operands[1], Level::Logical);
      text_ += " : ";
      return use(value.operands[2]);
    default: break;
  }
  const auto [spelling, level] = operatorOf(value.op, value.type);
  if (level == Level::Primary) return writeCall(spelling, value);
  if (level != Level::Unary) return writeInfix(value, value.op);
  text_ += spelling;
  use(value.operands[0], Level::Primary);
}

}  // namespace ptxvk::glsl
