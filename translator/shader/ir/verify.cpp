#include "translator/shader/ir/verify.h"

#include <fmt/format.h>

#include <algorithm>

namespace ptxvk::shader {
namespace {

class Verifier {
 public:
  Verifier(const Module& module, const Function& function)
      : module_(module), function_(function), states_(function.values.size()) {}

  std::string check(BlockId block, bool isInLoop) {
    for (const ValueId id : function_[block]) {
      const Instruction& instruction = function_[id];
      if (const std::string_view fault = faultOf(id, isInLoop); !fault.empty())
        return fmt::format("in {}, '{}' {}", function_.name, infoOf(instruction.op).name, fault);
      states_[indexOf(id)] = State::Visible;
      if (!instruction.hasBlocks()) continue;
      for (const BlockId inner : {instruction.body, instruction.otherwise}) {
        if (std::string fault = check(inner, isInLoop || instruction.is(Op::Loop)); !fault.empty())
          return fault;
      }
    }
    for (const ValueId id : function_[block]) states_[indexOf(id)] = State::OutOfScope;
    return "";
  }

 private:
  enum class State : uint8_t { Undefined, Visible, OutOfScope };

  [[nodiscard]] std::string_view faultOf(ValueId id, bool isInLoop) const {
    const Instruction& instruction = function_[id];
    const int count = infoOf(instruction.op).operandCount;
    if (instruction.kind() == OpKind::Leaf) return "is a leaf in a block";
    if (states_[indexOf(id)] != State::Undefined) return "is defined twice";
    if (count >= 0 && count != std::ssize(instruction.operands))
      return "has the wrong number of operands";
    for (const ValueId operand : instruction.operands) {
      if (indexOf(operand) >= states_.size() || (function_[operand].kind() != OpKind::Leaf &&
                                                 states_[indexOf(operand)] != State::Visible))
        return "uses a value that is not in scope";
    }
    if (instruction.is(Op::BreakIf) && !isInLoop) return "is outside any loop";
    return hasRightTypes(instruction) ? "" : "has operands of the wrong type";
  }

  [[nodiscard]] bool hasRightTypes(const Instruction& instruction) const {
    const Type type = instruction.type;
    std::vector<Type> in;
    for (const ValueId operand : instruction.operands) in.push_back(function_[operand].type);
    const auto allAre = [&](Type wanted) {
      return std::ranges::count(in, wanted) == std::ssize(in);
    };
    const auto variableIs = [&](Type wanted) {
      return instruction.immediate < function_.variables.size() &&
             function_.variables[instruction.immediate].type == wanted;
    };
    if (isComparison(instruction.op)) return type == kBool && in[0] == in[1];
    if (instruction.op >= Op::Add && instruction.op <= Op::Not) return allAre(type);
    if (instruction.op >= Op::Fma && instruction.op <= Op::RoundToWhole)
      return type.isFloat() && allAre(type);
    switch (instruction.op) {
      case Op::Shl:
      case Op::Shr: return in[0] == type && in[1] == kU32;
      case Op::Select: return in[0] == kBool && in[1] == type && in[2] == type;
      case Op::Bitcast: return std::max(type.bytes(), 4U) == std::max(in[0].bytes(), 4U);
      case Op::Construct: return in.size() == type.length && allAre(type.element());
      case Op::Extract: return type == in[0].element() && instruction.immediate < in[0].length;
      case Op::Get: return variableIs(type);
      case Op::Set: return variableIs(in[0]);
      case Op::If:
      case Op::BreakIf:
      case Op::Ballot:
      case Op::BarrierCount: return allAre(kBool);
      case Op::Return: return in == function_.results;
      case Op::Call:
        return instruction.immediate < module_.functions.size() &&
               std::ranges::equal(in, module_.functions[instruction.immediate].parameters, {}, {},
                                  &Variable::type);
      default: return true;
    }
  }

  const Module& module_;
  const Function& function_;
  std::vector<State> states_;
};

}  // namespace

std::string verify(const Module& module) {
  for (const Function& function : module.functions) {
    if (std::string fault = Verifier(module, function).check(BlockId::Entry, false); !fault.empty())
      return fault;
  }
  return "";
}

}  // namespace ptxvk::shader
