#include "translator/shader/optimize/simplify.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/ptx/ir/types.h"
#include "translator/shader/ir/evaluate.h"
#include "translator/shader/ir/rewriter.h"
#include "translator/shader/optimize/known_bits.h"

namespace ptxvk::shader {
namespace {

bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || (op >= Op::Min && op <= Op::Xor) || op == Op::Eq ||
         op == Op::Ne;
}

bool isInput(Value value, std::string_view name) {
  return value->is(Op::Input) && value->name.starts_with(name);
}

/// Compares and hashes instructions by what they compute.
struct SameValue {
  const Function* function;

  bool operator()(ValueId first, ValueId second) const {
    const Instruction& a = (*function)[first];
    const Instruction& b = (*function)[second];
    return a.op == b.op && a.type == b.type && a.flags == b.flags && a.immediate == b.immediate &&
           a.name == b.name && a.operands == b.operands;
  }
  size_t operator()(ValueId id) const {
    const Instruction& instruction = (*function)[id];
    uint64_t hash = static_cast<uint64_t>(instruction.op) + 64 * instruction.immediate;
    for (const ValueId operand : instruction.operands) hash = hash * 1000003 + indexOf(operand);
    return static_cast<size_t>(hash);
  }
};

class Simplifier : public Rewriter {
 public:
  Simplifier(const Module& module, Function& function)
      : Rewriter(function),
        bits_(module, function),
        known_(0, SameValue{&function}, SameValue{&function}) {}

 private:
  Replacement rewrite(Value value) override {
    if (value->is(Op::If) || value->is(Op::Loop) || value->is(Op::BreakIf)) return control(value);
    if (value->is(Op::Ballot)) return ballot(value);
    if (value->kind() != OpKind::Pure) return std::nullopt;
    if (const Replacement simpler = fold(value)) return simpler;
    auto [entry, isNew] = known_.try_emplace(value.id, value.id, out.block);
    if (!isNew && isOpen(entry->second.second)) return out[entry->second.first];
    entry->second = {value.id, out.block};
    bits_.learn(value.id);
    return std::nullopt;
  }

  /// Simplifies an instruction that a rule has just added.
  Value again(Value added) {
    Block& block = out.function[out.block];
    if (block.empty() || block.back() != added.id) return added;
    block.pop_back();
    if (const Replacement simpler = rewrite(added)) return *simpler;
    block.push_back(added.id);
    return added;
  }

  Value cast(Value value, Type type) {
    return value.type() == type ? value : again(value.as(type));
  }

  Replacement control(Value value) {
    activeLanes_.reset();
    const std::optional<uint64_t> condition =
        value->is(Op::Loop) ? std::nullopt : value.operand(0).constant();
    if (!condition || (value->is(Op::BreakIf) && *condition != 0)) return std::nullopt;
    if (value->is(Op::If)) splice(*condition != 0 ? value->body : value->otherwise);
    return Value{};
  }

  void rewriteBlock(BlockId block) override {
    Rewriter::rewriteBlock(block);
    activeLanes_.reset();
  }

  /// The lanes that are here stay the same until control flow comes.
  Replacement ballot(Value value) {
    if (value->operands.size() != 1 || value.operand(0).constant() != 1) return std::nullopt;
    return std::exchange(activeLanes_, activeLanes_.value_or(value));
  }

  void finish(Value branch) override {
    if (!branch->is(Op::If)) return;
    const Function& function = out.function;
    const Block arms[] = {function[branch->body], function[branch->otherwise]};
    const auto isTrivial = [&](ValueId id) {
      const Instruction& instruction = function[id];
      const bool isAlone = arms[0].size() + arms[1].size() == 1;
      return (instruction.is(Op::Set) || (instruction.is(Op::BreakIf) && isAlone)) &&
             function[instruction.operands[0]].is(Op::Constant) &&
             function[instruction.operands[0]].type == kBool;
    };
    if (!std::ranges::all_of(arms[0], isTrivial) || !std::ranges::all_of(arms[1], isTrivial))
      return;
    out.function[out.block].pop_back();
    for (const bool isElse : {false, true}) {
      for (const ValueId id : arms[isElse ? 1 : 0]) {
        const bool clears = out[id].operand(0).constant() == 0;
        const Value condition = isElse != clears ? again(~branch.operand(0)) : branch.operand(0);
        const auto flag = static_cast<uint32_t>(function[id].immediate);
        function[id].is(Op::BreakIf)
            ? out.breakIf(condition)
            : out.set(flag, binary(clears ? Op::And : Op::Or, out.get(flag), condition));
      }
    }
  }

  Replacement fold(Value value) {
    std::array<uint64_t, 3> constants{};
    size_t count = 0;
    for (const ValueId operand : value->operands) {
      if (count < constants.size() && out[operand]->is(Op::Constant))
        constants[count++] = out[operand]->immediate;
    }
    if (count == value->operands.size()) {
      if (const auto bits = evaluate(out.function, *value, {constants.data(), count}))
        return out.constant(value.type(), *bits);
    }
    switch (value->op) {
      case Op::Bitcast: return foldBitcast(value, value.operand(0));
      case Op::Convert: return foldConversion(value, value.operand(0));
      case Op::Select: return foldSelection(value);
      case Op::Not: return foldNegation(value.operand(0));
      case Op::Extract:
        return value.operand(0)->is(Op::Construct)
                   ? Replacement(value.operand(0).operand(value->immediate))
                   : std::nullopt;
      case Op::Construct: return foldConstruction(value);
      case Op::Intrinsic: return foldIntrinsic(value);
      default: break;
    }
    if (value->op > Op::Ge || value->operands.size() != 2 || value.operand(0).type().isFloat())
      return std::nullopt;
    if (commutes(value->op) && value.operand(0)->is(Op::Constant))
      std::swap(value->operands[0], value->operands[1]);
    const Value a = value.operand(0);
    const Value b = value.operand(1);
    if (isComparison(value->op)) return foldComparison(value->op, a, b);
    return b->is(Op::Constant) ? foldWithConstant(value->op, a, b->immediate)
                               : foldPair(value->op, a, b);
  }

  Replacement foldBitcast(Value value, Value source) {
    if (source.type() == value.type()) return source;
    // A half is only ever cast from or to a word.
    const bool skipsWord =
        value.type().scalar == Scalar::F16 || source.type().scalar == Scalar::F16;
    if (source->is(Op::Bitcast)) {
      const Value first = source.operand(0);
      const bool isDirect = first.type().length == 1 && first.type() != kF16 && !skipsWord;
      if (first.type() == value.type() || isDirect) return cast(first, value.type());
    }
    if (source->is(Op::Construct) && source.operand(0)->is(Op::Constant) &&
        source.operand(1)->is(Op::Constant))
      return out.constant(value.type(),
                          source.operand(0)->immediate | source.operand(1)->immediate << 32);
    return std::nullopt;
  }

  /// The low word of what has been widened is the word itself.
  Replacement foldConversion(Value value, Value source) {
    if (!value.type().isInteger() || value.type().width() != 32 || !source.type().isInteger())
      return std::nullopt;
    if (source->is(Op::Bitcast)) source = source.operand(0);
    if (source->is(Op::Construct)) return cast(source.operand(0), value.type());
    if (!source->is(Op::Convert) || !source.type().isInteger()) return std::nullopt;
    const Value word = source.operand(0);
    return word.type() == kU32 || word.type() == kS32 ? Replacement(cast(word, value.type()))
                                                      : std::nullopt;
  }

  /// PTX has no search for the lowest bit, so compilers reverse the word.
  Replacement foldIntrinsic(Value value) {
    if (value->name != "ptxShiftAmount" || value.operand(0)->name != "bitfieldReverse")
      return std::nullopt;
    return again(out.intrinsic("findLSB", kS32, {value.operand(0).operand(0)}));
  }

  /// A vector that is put together from its own elements.
  static Replacement foldConstruction(Value value) {
    if (!value.operand(0)->is(Op::Extract)) return std::nullopt;
    const Value whole = value.operand(0).operand(0);
    for (size_t i = 0; i < value->operands.size(); ++i) {
      const Value element = value.operand(i);
      if (!element->is(Op::Extract) || element->immediate != i || element->operands[0] != whole.id)
        return std::nullopt;
    }
    return whole.type() == value.type() ? Replacement(whole) : std::nullopt;
  }

  Replacement foldSelection(Value value) {
    const Value condition = value.operand(0);
    if (condition->is(Op::Constant)) return value.operand(condition->immediate != 0 ? 1 : 2);
    if (value->operands[1] == value->operands[2]) return value.operand(1);
    if (!condition->is(Op::Not)) return std::nullopt;
    return again(select(condition.operand(0), value.operand(2), value.operand(1)));
  }

  Replacement foldNegation(Value source) {
    if (source->is(Op::Not)) return source.operand(0);
    if (!isComparison(source->op) || source.operand(0).type().isFloat()) return std::nullopt;
    return again(binary(inverseOf(source->op), source.operand(0), source.operand(1)));
  }

  Replacement foldComparison(Op op, Value a, Value b) {
    const auto isSigned = [](Value x) {
      return x->is(Op::Bitcast) && x.operand(0).type().isSigned();
    };
    if ((op == Op::Eq || op == Op::Ne) && isSigned(a) && (isSigned(b) || b->is(Op::Constant)))
      return again(binary(op, a.operand(0), cast(b, a.operand(0).type())));
    if (!b->is(Op::Constant)) return std::nullopt;
    // Compilers keep conditions in integers.
    if (a->is(Op::Select) && a.operand(1)->is(Op::Constant) && a.operand(2)->is(Op::Constant)) {
      const bool ifTrue = again(binary(op, a.operand(1), b)).constant() == 1;
      if (again(binary(op, a.operand(2), b)).constant() == (ifTrue ? 1 : 0))
        return out.boolean(ifTrue);
      return ifTrue ? a.operand(0) : again(~a.operand(0));
    }
    const uint64_t most = bits_.possible(a.id);
    if (a.type().isSigned() || most > b->immediate) return std::nullopt;
    if (op == Op::Le || op == Op::Gt) return out.boolean(op == Op::Le);
    if (most == b->immediate) return std::nullopt;
    return out.boolean(op == Op::Lt || op == Op::Ne);
  }

  Replacement foldWithConstant(Op op, Value a, uint64_t constant) {
    const Type type = a.type();
    const uint64_t possible = bits_.possible(a.id);
    if (a->is(op) && (op == Op::Add || op == Op::And) && a.operand(1)->is(Op::Constant))
      return again(binary(op, a.operand(0), again(binary(op, a.operand(1), constant))));
    switch (op) {
      case Op::Sub: return again(a + (0 - constant));
      case Op::Add:
      case Op::Shl:
      case Op::Shr: return constant == 0 ? Replacement(a) : std::nullopt;
      case Op::Mul:
        if (constant == 0) return out.constant(type, 0);
        [[fallthrough]];
      case Op::Div: return constant == 1 ? Replacement(a) : std::nullopt;
      case Op::And:
        if ((possible & constant) == 0) return out.constant(type, 0);
        return (possible & ~constant) == 0 ? Replacement(a) : std::nullopt;
      case Op::Or:
        if ((possible & ~constant) == 0) return out.constant(type, constant);
        return constant == 0 ? Replacement(a) : std::nullopt;
      case Op::Xor:
        if (constant == ir::lowBits(type.width())) return again(~a);
        return constant == 0 ? Replacement(a) : std::nullopt;
      case Op::Min: return !type.isSigned() && possible <= constant ? Replacement(a) : std::nullopt;
      default: return std::nullopt;
    }
  }

  Replacement foldPair(Op op, Value a, Value b) {
    if ((op == Op::And || op == Op::Or) && a.id == b.id) return a;
    if (op != Op::Add) return std::nullopt;
    if (isInput(a, "gl_LocalInvocationID.")) std::swap(a, b);
    if (!isInput(b, "gl_LocalInvocationID.") || !a->is(Op::Mul)) return std::nullopt;
    const std::string axis(1, b->name.back());
    const auto hasFactor = [&](const std::string& name) {
      return isInput(a.operand(0), name) || isInput(a.operand(1), name);
    };
    if (!hasFactor("gl_WorkGroupID." + axis) || !hasFactor("gl_WorkGroupSize." + axis))
      return std::nullopt;
    return out.input(intern("gl_GlobalInvocationID." + axis));
  }

  KnownBits bits_;
  /// For each pure value, the latest instruction that computes it, and that one's block.
  std::unordered_map<ValueId, std::pair<ValueId, BlockId>, SameValue, SameValue> known_;
  std::optional<Value> activeLanes_;
};

}  // namespace

void simplify(Module& module) {
  for (Function& function : module.functions) Simplifier(module, function).run();
}

}  // namespace ptxvk::shader
