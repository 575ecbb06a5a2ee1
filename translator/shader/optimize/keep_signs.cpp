#include "translator/shader/optimize/keep_signs.h"

#include <algorithm>
#include <utility>

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

bool isUnsigned(Type type) { return type == kU32 || type == kU64; }

class SignKeeper : public Rewriter {
 public:
  SignKeeper(Function& function, bool ownsArguments)
      : Rewriter(function),
        ownsArguments_(ownsArguments),
        isSigned_(function.values.size()),
        sets_(function.variables.size()) {
    forEachInstruction(function, BlockId::Entry, [&](ValueId id) {
      const Instruction& instruction = function[id];
      if (instruction.is(Op::Set)) sets_[instruction.immediate].push_back(instruction.operands[0]);
      if (instruction.is(Op::Bitcast) && instruction.type.isSigned())
        pending_.push_back(instruction.operands[0]);
    });
    while (!pending_.empty()) {
      const ValueId id = pending_.back();
      pending_.pop_back();
      spread(id);
    }
  }

 private:
  void spread(ValueId id) {
    const Instruction& value = out.function[id];
    if (!isUnsigned(value.type) || isSigned_[indexOf(id)]) return;
    if (value.is(Op::Get)) {
      out.function.variables[value.immediate].type = signedOf(value.type);
      std::ranges::copy(std::exchange(sets_[value.immediate], {}), std::back_inserter(pending_));
    } else if (value.is(Op::Add) || value.is(Op::Sub) || value.is(Op::Mul) || value.is(Op::Neg) ||
               value.is(Op::Select) || (value.is(Op::Argument) && ownsArguments_)) {
      isSigned_[indexOf(id)] = true;
      std::ranges::copy(value.operands, std::back_inserter(pending_));
    }
  }

  [[nodiscard]] bool becomesSigned(ValueId id) const {
    return indexOf(id) < isSigned_.size() && isSigned_[indexOf(id)];
  }

  Replacement rewrite(Value value) override {
    for (ValueId& operand : value->operands) {
      Instruction argument =
          out.function[operand].is(Op::Argument) ? out.function[operand] : Instruction{};
      if (!argument.is(Op::Argument) || !becomesSigned(operand)) continue;
      const Type type = std::exchange(argument.type, signedOf(argument.type));
      operand = out.leaf(argument).as(type).id;
    }
    const auto variable = static_cast<uint32_t>(value->immediate);
    if (value->is(Op::Set))
      value->operands[0] = value.operand(0).as(out.function.variables[variable].type).id;
    if (value->is(Op::Get) && value.type() != out.function.variables[variable].type)
      return out.get(variable).as(value.type());
    if (!becomesSigned(value.id)) return std::nullopt;

    Instruction twin = *value;
    twin.type = signedOf(twin.type);
    for (ValueId& operand : twin.operands) {
      if (out[operand].type() != kBool) operand = out[operand].as(twin.type).id;
    }
    return out.add(twin).as(value.type());
  }

  const bool ownsArguments_;
  std::vector<bool> isSigned_;
  /// The values that each variable is given.
  std::vector<std::vector<ValueId>> sets_;
  std::vector<ValueId> pending_;
};

}  // namespace

void keepSigns(Module& module) {
  // An argument is declared once, so all the functions that read it must agree on its type.
  const auto readers = std::ranges::count_if(module.functions, [](const Function& function) {
    return std::ranges::count(function.values, Op::Argument, &Instruction::op) != 0;
  });
  for (Function& function : module.functions) SignKeeper(function, readers == 1).run();
}

}  // namespace ptxvk::shader
