#include "translator/shader/lower/masks.h"

#include <algorithm>
#include <span>
#include <utility>

#include "translator/shader/ir/builder.h"

#include "translator/shader/ir/positions.h"
#include "translator/shader/lower/source_folds.h"

namespace ptxvk::shader {
namespace {

/// For each folded thread, whether it is active. Empty if every thread of the block is.
using Mask = Values;

constexpr uint32_t kNoVariable = UINT32_MAX;

class Masker {
 public:
  Masker(Module& module, const Target& target)
      : kernel_(module.functions[0]),
        positions_(kernel_),
        out_(kernel_),
        target_(target),
        usesWarps_(module.usesWarps),
        folds_(module.threadsPerInvocation(target)),
        maskedScope_(folds_ > 1 ? Scope::Warp : Scope::Block),
        scopes_(kernel_.values.size()) {}

  void run() {
    if (measure(BlockId::Entry) == Scope::Thread && !usesWarps_) return;
    threads_.assign(folds_, {std::vector<Clone>(kernel_.values.size()),
                             std::vector<uint32_t>(kernel_.variables.size(), kNoVariable)});
    const Block body = std::exchange(kernel_[BlockId::Entry], {});
    // A block need not fill its last warp.
    Mask live;
    for (uint32_t fold = 0; fold < folds_ && usesWarps_; ++fold) {
      live.push_back(out_.intrinsic("ptxIsLive", kBool, {out_.word(fold)}));
      live.back()->label = "is_live";
    }
    writeMasked(body, live);
    for (const BlockId guard : guards_) {
      for (const ValueId id : std::exchange(kernel_[guard], {})) {
        kernel_[guard].push_back(id);
        if (const auto set = exports_.find(id); set != exports_.end())
          kernel_[guard].push_back(set->second);
      }
    }
  }

 private:
  /// What one of the original values has become for one thread.
  struct Clone {
    ValueId id = kNoValue;
    /// The guarded block that it is in, and the variable that takes it out of there.
    BlockId guard = BlockId::Entry;
    uint32_t variable = kNoVariable;
  };

  struct Thread {
    std::vector<Clone> values;
    std::vector<uint32_t> variables;
  };

  Scope measure(BlockId block) {
    Scope widest = Scope::Thread;
    for (const ValueId id : kernel_[block]) {
      const Instruction& instruction = kernel_[id];
      scopes_[indexOf(id)] = instruction.hasBlocks() ? std::max(measure(instruction.body),
                                                                measure(instruction.otherwise))
                                                     : scopeOf(instruction.op);
      widest = std::max(widest, scopes_[indexOf(id)]);
    }
    return widest;
  }

  [[nodiscard]] Scope scopeIn(const Block& block) const {
    Scope widest = Scope::Thread;
    for (const ValueId id : block) widest = std::max(widest, scopes_[indexOf(id)]);
    return widest;
  }

  // One thread on its own.

  /// Whether it comes from leaves in so few steps that computing it again beats keeping it.
  [[nodiscard]] bool isCheap(ValueId id, int steps) const {
    const Instruction& value = kernel_[id];
    if (value.kind() == OpKind::Leaf) return true;
    const bool isSimple =
        value.kind() == OpKind::Pure && !value.is(Op::Intrinsic) && !value.type.isFloat();
    return isSimple && steps > 0 && std::ranges::all_of(value.operands, [&](ValueId operand) {
             return isCheap(operand, steps - 1);
           });
  }

  /// The addresses near one base then take one variable.
  [[nodiscard]] bool isDisplaced(const Instruction& value) const {
    return value.is(Op::Add) && value.type.isInteger() &&
           kernel_[value.operands[1]].is(Op::Constant);
  }

  /// Whether it is a `Get` that would give the same at the current instruction.
  [[nodiscard]] bool isUnchangedVariable(ValueId id) const {
    if (!kernel_[id].is(Op::Get)) return false;
    const uint32_t horizon =
        positions_.horizon(id, positions_.blockOf(current_), positions_.of(current_));
    return !positions_.isSetBetween(kernel_[id].immediate, positions_.of(id), horizon);
  }

  /// Starts on one of the original instructions.
  const Instruction& visit(ValueId id) {
    current_ = id;
    out_.location = kernel_[id].location;
    return kernel_[id];
  }

  Value valueOf(ValueId id, uint32_t fold) {
    const Instruction& original = kernel_[id];
    if (original.kind() == OpKind::Leaf) return out_[id];
    if (original.is(Op::FoldIndex)) return out_.word(fold);
    Clone& clone = threads_[fold].values[indexOf(id)];
    if (clone.guard == BlockId::Entry || clone.guard == guard_) return out_[clone.id];
    if (isCheap(id, 3) || isDisplaced(original) || isUnchangedVariable(id))
      return copyOf(original, fold);
    if (clone.variable == kNoVariable) {
      const bool isRead = original.is(Op::Get) && original.label.empty();
      clone.variable = out_.addVariable(
          {original.type, isRead ? kernel_.variables[original.immediate].name : original.label});
      exports_[clone.id] = kernel_.add({.op = Op::Set,
                                        .operands = {clone.id},
                                        .immediate = clone.variable,
                                        .location = original.location});
    }
    return out_.get(clone.variable);
  }

  Value copyOf(Instruction instruction, uint32_t fold) {
    for (ValueId& operand : instruction.operands) operand = valueOf(operand, fold).id;
    if (instruction.is(Op::Get) || instruction.is(Op::Set)) {
      uint32_t& variable = threads_[fold].variables[instruction.immediate];
      if (variable == kNoVariable)
        variable = out_.addVariable(kernel_.variables[instruction.immediate]);
      instruction.immediate = variable;
    }
    if (instruction.hasBlocks()) {
      instruction.body = kernel_.addBlock();
      instruction.otherwise = kernel_.addBlock();
    }
    return out_.add(std::move(instruction));
  }

  void writeAlone(std::span<const ValueId> code, uint32_t fold) {
    for (const ValueId id : code) {
      const Instruction& original = visit(id);
      if (original.is(Op::FoldIndex)) continue;
      const Value copy = copyOf(original, fold);
      threads_[fold].values[indexOf(id)] = {copy.id, guard_};
      if (!original.hasBlocks()) continue;
      out_.within(copy->body, [&] { writeAlone(kernel_[original.body], fold); });
      out_.within(copy->otherwise, [&] { writeAlone(kernel_[original.otherwise], fold); });
    }
  }

  void writeGuarded(std::span<const ValueId> code, const Mask& mask) {
    if (mask.empty() || code.empty()) return writeAlone(code, 0);
    for (uint32_t fold = 0; fold < folds_; ++fold) {
      out_.location = kernel_[code[0]].location;
      guard_ = guards_.emplace_back(out_.addIf(mask[fold])->body);
      out_.within(guard_, [&] { writeAlone(code, fold); });
    }
    guard_ = BlockId::Entry;
  }

  // All invocations in step.

  void writeMasked(std::span<const ValueId> code, const Mask& mask) {
    while (true) {
      const auto next = std::ranges::find_if(
          code, [&](ValueId id) { return scopes_[indexOf(id)] >= maskedScope_; });
      writeGuarded({code.begin(), next}, mask);
      if (next == code.end()) return;
      const Instruction& instruction = visit(*next);
      if (instruction.is(Op::If)) writeBranch(instruction, scopes_[indexOf(*next)], mask);
      if (instruction.is(Op::Loop)) writeLoop(instruction, scopes_[indexOf(*next)], mask);
      if (!instruction.hasBlocks()) writeCollective(*next, mask);
      code = {next + 1, code.end()};
    }
  }

  /// The active threads for which a condition holds, or fails.
  Mask narrowed(const Mask& mask, ValueId condition, bool fails = false) {
    Mask result;
    for (uint32_t fold = 0; fold < folds_; ++fold) {
      const Value holds = negatedIf(fails, valueOf(condition, fold));
      result.push_back(mask.empty() ? holds : mask[fold] & holds);
      if (!mask.empty()) result.back()->label = "is_active";
    }
    return result;
  }

  Value anyInSubgroup(const Mask& mask) {
    Value any = mask[0];
    for (size_t fold = 1; fold < mask.size(); ++fold) any = any | mask[fold];
    return out_.query("subgroupAny", kBool, {any});
  }

  /// A uniform construct keeps its real branch. Only the lanes that pad a warp, which compute
  /// nothing, have to learn its condition from the others.
  [[nodiscard]] bool staysReal(const Instruction& construct, const Mask& mask) const {
    return construct.has(Flag::Uniform) && (mask.empty() || usesWarps_);
  }

  Value agreedValue(ValueId condition, Scope scope, const Mask& mask, bool fails = false) {
    const Value holds = negatedIf(fails, valueOf(condition, 0));
    if (mask.empty()) return holds;
    return out_.query(scope == Scope::Block ? "ptxBlockAgrees" : "subgroupAny", kBool,
                      {mask[0] & holds});
  }

  void writeBranch(const Instruction& branch, Scope scope, const Mask& mask) {
    const ValueId condition = branch.operands[0];
    if (staysReal(branch, mask)) {
      const Value real = out_.addIf(agreedValue(condition, scope, mask));
      out_.within(real->body, [&] { writeMasked(kernel_[branch.body], mask); });
      return out_.within(real->otherwise, [&] { writeMasked(kernel_[branch.otherwise], mask); });
    }
    const Mask taken = narrowed(mask, condition);
    const Mask others = narrowed(mask, condition, true);
    writeArm(kernel_[branch.body], taken);
    writeArm(kernel_[branch.otherwise], others);
  }

  /// A warp may skip an arm that none of it takes, unless other warps wait at a barrier in there.
  void writeArm(const Block& arm, const Mask& mask) {
    if (folds_ == 1 || scopeIn(arm) != Scope::Warp) return writeMasked(arm, mask);
    out_.within(out_.addIf(anyInSubgroup(mask))->body, [&] { writeMasked(arm, mask); });
  }

  void writeLoop(const Instruction& loop, Scope scope, const Mask& outer) {
    std::span<const ValueId> body = kernel_[loop.body];
    const ValueId last = body.back();
    const bool ends = kernel_[last].is(Op::BreakIf);
    if (ends) body = body.first(body.size() - 1);
    const auto leaves = [&] { return ends ? visit(last).operands[0] : out_.boolean(false).id; };
    if (staysReal(loop, outer)) {
      return out_.within(out_.addLoop()->body, [&] {
        writeMasked(body, outer);
        out_.breakIf(~agreedValue(leaves(), scope, outer, true));
      });
    }
    std::vector<uint32_t> isLooping;
    for (uint32_t fold = 0; fold < folds_; ++fold)
      isLooping.push_back(
          out_.declare("is_looping", outer.empty() ? out_.boolean(true) : outer[fold]));
    out_.within(out_.addLoop()->body, [&] {
      Mask mask;
      for (const uint32_t variable : isLooping) mask.push_back(out_.get(variable));
      writeMasked(body, mask);
      mask = narrowed(mask, leaves(), true);
      for (uint32_t fold = 0; fold < folds_; ++fold) out_.set(isLooping[fold], mask[fold]);
      out_.breakIf(scope == Scope::Warp ? ~anyInSubgroup(mask)
                                        : equal(out_.add(Op::BarrierCount, kU32, mask), 0));
    });
  }

  void writeCollective(ValueId id, const Mask& mask) {
    const Instruction& instruction = kernel_[id];
    const auto define = [&](uint32_t fold, Value value) {
      value->label = instruction.label;
      threads_[fold].values[indexOf(id)] = {value.id};
    };
    if (!instruction.is(Op::Shuffle)) {
      const Values votes =
          instruction.operands.empty() ? Values{} : narrowed(mask, instruction.operands[0]);
      const Value shared = out_.add(instruction.op, instruction.type, votes, instruction.flags,
                                    instruction.immediate);
      for (uint32_t fold = 0; fold < folds_; ++fold) define(fold, shared);
      return;
    }
    Values operands(1);
    for (uint32_t fold = 0; fold < folds_; ++fold)
      operands.push_back(valueOf(instruction.operands[1], fold));
    for (uint32_t fold = 0; fold < folds_; ++fold) {
      operands[0] = valueOf(instruction.operands[0], fold);
      define(fold, out_.add(Op::Shuffle, instruction.type, operands, {},
                            sourceFolds(kernel_, instruction.operands[0], fold, target_)));
    }
  }

  Function& kernel_;
  const Positions positions_;
  Builder out_;
  ValueId current_ = kNoValue;
  const Target& target_;
  const bool usesWarps_;
  const uint32_t folds_;
  /// An operation of this scope or a wider one needs every invocation.
  const Scope maskedScope_;
  /// Of each original instruction, with all that is inside it.
  std::vector<Scope> scopes_;
  std::vector<Thread> threads_;
  std::vector<BlockId> guards_;
  /// For each value that is used outside its guarded block, the `Set` that is to follow it.
  std::unordered_map<ValueId, ValueId> exports_;
  /// The guarded block that is being written, if any.
  BlockId guard_ = BlockId::Entry;
};

}  // namespace

void maskControlFlow(Module& module, const Target& target) { Masker(module, target).run(); }

}  // namespace ptxvk::shader
