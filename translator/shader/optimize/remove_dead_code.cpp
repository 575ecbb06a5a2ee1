#include "translator/shader/optimize/remove_dead_code.h"

#include <utility>

#include "translator/shader/ir/positions.h"

namespace ptxvk::shader {
namespace {

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(Function& function)
      : function_(function),
        positions_(function),
        accesses_(function.variables.size()),
        isLive_(function.values.size()) {}

  void run() {
    for (const ValueId id : positions_.inOrder()) note(id);
    while (!pending_.empty()) {
      const ValueId id = pending_.back();
      pending_.pop_back();
      markWhatItNeeds(id);
    }
    for (Block& block : function_.blocks)
      std::erase_if(block, [&](ValueId id) { return !isLive_[indexOf(id)]; });
  }

 private:
  struct Accesses {
    uint32_t first = 0, last = 0, lastRead = 0;
    std::vector<ValueId> sets;
  };

  void note(ValueId id) {
    const Instruction& instruction = function_[id];
    if (instruction.is(Op::Get) || instruction.is(Op::Set)) {
      Accesses& accesses = accesses_[instruction.immediate];
      accesses.last = positions_.of(id);
      if (accesses.first == 0) accesses.first = accesses.last;
      instruction.is(Op::Set) ? accesses.sets.push_back(id)
                              : void(accesses.lastRead = accesses.last);
    } else if (!instruction.is(Op::If) &&
               (instruction.kind() == OpKind::Writes || instruction.has(Flag::Volatile))) {
      mark(id);
    }
  }

  void mark(ValueId id) {
    if (id == kNoValue || isLive_[indexOf(id)] || function_[id].kind() == OpKind::Leaf) return;
    isLive_[indexOf(id)] = true;
    pending_.push_back(id);
  }

  void markWhatItNeeds(ValueId id) {
    const Instruction& instruction = function_[id];
    for (const ValueId operand : instruction.operands) mark(operand);
    mark(positions_[positions_.blockOf(id)].owner);
    if (!instruction.is(Op::Get)) return;
    for (const ValueId set : std::exchange(accesses_[instruction.immediate].sets, {})) {
      if (mayBeRead(set)) mark(set);
    }
  }

  /// By a later instruction, or in another iteration of a loop that the variable outlives.
  [[nodiscard]] bool mayBeRead(ValueId set) const {
    const Accesses& accesses = accesses_[function_[set].immediate];
    if (accesses.lastRead > positions_.of(set)) return true;
    const uint32_t deepestScope = function_.variables[function_[set].immediate].deepestScope;
    for (BlockId at = positions_.blockOf(set); positions_[at].loopDepth != 0;
         at = positions_[at].parent) {
      const ValueId loop = positions_[at].owner;
      if (!function_[loop].is(Op::Loop) || accesses.lastRead < positions_.of(loop)) continue;
      if (accesses.first < positions_.of(loop) || accesses.last > positions_.endOf(loop) ||
          deepestScope < positions_[at].loopDepth)
        return true;
    }
    return false;
  }

  Function& function_;
  const Positions positions_;
  std::vector<Accesses> accesses_;
  std::vector<bool> isLive_;
  std::vector<ValueId> pending_;
};

}  // namespace

void removeDeadCode(Module& module) {
  for (Function& function : module.functions) DeadCodeRemover(function).run();
}

}  // namespace ptxvk::shader
