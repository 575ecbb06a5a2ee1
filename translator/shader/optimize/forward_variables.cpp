#include "translator/shader/optimize/forward_variables.h"

#include <map>
#include <utility>

#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

class Forwarder : public Rewriter {
 public:
  explicit Forwarder(Function& function)
      : Rewriter(function), held_(function.variables.size(), kNoValue) {}

 private:
  /// By variable. `kNoValue` stands for one that is not known.
  using Contents = std::map<uint64_t, ValueId>;

  Replacement rewrite(Value value) override {
    if (value->is(Op::Loop)) {
      forEachInstruction(out.function, value->body, [&](ValueId id) {
        if (out[id]->is(Op::Set)) note(out[id]->immediate, kNoValue);
      });
    }
    if (!value->is(Op::Get) && !value->is(Op::Set)) return std::nullopt;
    const ValueId held = held_[value->immediate];
    if (value->is(Op::Get) && held != kNoValue) return out[held];
    if (value->is(Op::Set) && held == value->operands[0]) return Value{};
    note(value->immediate, value->is(Op::Get) ? value.id : value->operands[0]);
    return std::nullopt;
  }

  void note(uint64_t variable, ValueId value) {
    if (held_[variable] == value) return;
    overwritten_.try_emplace(variable, held_[variable]);
    held_[variable] = value;
  }

  void rewriteBlock(BlockId block) override {
    Contents outer = std::exchange(overwritten_, {});
    Rewriter::rewriteBlock(block);
    Contents changes = std::exchange(overwritten_, std::move(outer));
    for (auto& [variable, value] : changes) std::swap(held_[variable], value);
    changesOfArms_.push_back(std::move(changes));
  }

  /// After a branch, a variable is known if both arms leave the same value in it.
  void finish(Value construct) override {
    const auto arms = changesOfArms_.end() - 2;
    Contents merged;
    for (size_t arm = 0; arm < 2 && construct->is(Op::If); ++arm) {
      const Contents& other = arm == 0 ? arms[1] : arms[0];
      for (const auto& [variable, value] : arm == 0 ? arms[0] : arms[1]) {
        const auto rival = other.find(variable);
        const bool agrees = value == (rival == other.end() ? held_[variable] : rival->second);
        merged[variable] = agrees ? value : kNoValue;
      }
    }
    changesOfArms_.erase(arms, changesOfArms_.end());
    for (const auto& [variable, value] : merged) note(variable, value);
  }

  std::vector<ValueId> held_;
  /// What the variables that the current block has changed held before it.
  Contents overwritten_;
  std::vector<Contents> changesOfArms_;
};

}  // namespace

void forwardVariables(Module& module) {
  for (Function& function : module.functions) Forwarder(function).run();
}

}  // namespace ptxvk::shader
