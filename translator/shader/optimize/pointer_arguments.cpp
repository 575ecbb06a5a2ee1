#include "translator/shader/optimize/pointer_arguments.h"

#include <set>
#include <utility>

#include "translator/shader/ir/accesses.h"

namespace ptxvk::shader {
namespace {

/// A word that is scaled by less stays below any address of the host's, and so is an index.
constexpr uint64_t kLargestScaleBits = 12;

/// Walks back from the addresses of one function through its 64-bit arithmetic.
class Tracer {
 public:
  Tracer(const Function& function, std::set<uint32_t>& arguments)
      : function_(function),
        arguments_(arguments),
        assigned_(function.variables.size()),
        isSeen_(function.values.size()) {
    forEachInstruction(function, BlockId::Entry, [&](ValueId id) {
      const Instruction& value = function[id];
      if (value.is(Op::Set)) assigned_[value.immediate].push_back(value.operands[0]);
      if (isAccess(value) && value.has(Flag::Global) && !value.has(Flag::InParameters) &&
          !value.has(Flag::InVariables))
        pending_.push_back(value.operands[0]);
    });
  }

  /// Returns false at a value that may be any pointer.
  bool run() {
    while (!pending_.empty()) {
      const ValueId id = pending_.back();
      pending_.pop_back();
      if (isSeen_[indexOf(id)]) continue;
      isSeen_[indexOf(id)] = true;
      if (function_[id].type.isWide() && !follow(function_[id])) return false;
    }
    return true;
  }

 private:
  bool follow(const Instruction& value) {
    switch (value.op) {
      case Op::Argument: arguments_.insert(static_cast<uint32_t>(value.immediate)); return true;
      case Op::Constant: return isOffset(value.immediate);
      case Op::Input: return true;
      case Op::Get:
        for (const ValueId source : std::exchange(assigned_[value.immediate], {}))
          pending_.push_back(source);
        return true;
      case Op::Shl: {
        const Instruction& amount = function_[value.operands[1]];
        if (!amount.is(Op::Constant) || amount.immediate > kLargestScaleBits) return false;
        break;
      }
      case Op::Bitcast:
        if (!function_[value.operands[0]].type.isWide()) return false;
        break;
      default:
        if (value.op != Op::Copy && (value.op < Op::Add || value.op > Op::Convert)) return false;
    }
    pending_.insert(pending_.end(), value.operands.begin(), value.operands.end());
    return true;
  }

  /// Or a mask, or one of the windows that generic pointers have for other spaces.
  static bool isOffset(uint64_t constant) { return constant >> 32 == 0 || constant >> 61 != 0; }

  const Function& function_;
  std::set<uint32_t>& arguments_;
  std::vector<std::vector<ValueId>> assigned_;
  std::vector<bool> isSeen_;
  std::vector<ValueId> pending_;
};

}  // namespace

std::optional<std::vector<uint32_t>> findPointerArguments(const Module& module) {
  if (module.addressSize != 64) return std::nullopt;
  std::set<uint32_t> arguments;
  for (const Function& function : module.functions) {
    if (!Tracer(function, arguments).run()) return std::nullopt;
  }
  return std::vector(arguments.begin(), arguments.end());
}

}  // namespace ptxvk::shader
