#include "translator/glsl/layout.h"

#include <algorithm>
#include <ranges>

namespace ptxvk::glsl {

using namespace shader;

namespace {

/// About what fits on a line.
constexpr uint32_t kLargestExpression = 14;
/// glslang makes a branch of what is only evaluated on a condition, which drivers undo if it is
/// short.
constexpr uint32_t kLargestConditional = 4;

bool isConditional(const Instruction& user, size_t operand) {
  return operand > 0 &&
         (user.is(Op::Select) || (user.type == kBool && (user.is(Op::And) || user.is(Op::Or))));
}

bool isSymbolPlusConstant(const Function& function, ValueId id) {
  const Instruction& sum = function[id];
  return sum.is(Op::Add) && function[sum.operands[0]].is(Op::Symbol) &&
         function[sum.operands[1]].is(Op::Constant);
}

/// Such as `ptxVariables + (at_table + 4u)`.
bool isSymbolicAddress(const Function& function, ValueId id) {
  const Instruction& value = function[id];
  if (!value.is(Op::Add)) return false;
  const Instruction& first = function[value.operands[0]];
  if (first.is(Op::Input))
    return function[value.operands[1]].is(Op::Symbol) ||
           isSymbolPlusConstant(function, value.operands[1]);
  return isSymbolPlusConstant(function, id);
}

bool hasEffect(const Instruction& instruction) {
  return (instruction.kind() == OpKind::Writes && !instruction.is(Op::Set)) ||
         (instruction.is(Op::Load) && instruction.has(Flag::Volatile));
}

}  // namespace

Layout::Layout(const Function& function)
    : function_(function),
      positions_(function),
      values_(function.values.size()),
      isPrecise_(function.variables.size()),
      anchors_(function.variables.size(), kNoValue) {
  const std::vector<ValueId>& order = positions_.inOrder();
  for (const ValueId id : order) {
    for (const ValueId operand : function[id].operands) ++values_[indexOf(operand)].useCount;
    if (hasEffect(function[id])) effects_.push_back(positions_.of(id));
    if (hasEffect(function[id]) || function[id].kind() == OpKind::Reads)
      accesses_.push_back(positions_.of(id));
  }
  for (const ValueId id : order) measure(id);
  // Users come first, since where they are evaluated decides what may move there.
  for (auto id = order.rbegin(); id != order.rend(); ++id) place(*id);
  placeDeclarations();
}

/// One that is as short as a name would be, so that it is repeated at each use.
bool Layout::isAlias(ValueId id) const {
  const Instruction& value = function_[id];
  if (value.is(Op::Extract) || isSymbolicAddress(function_, id)) return true;
  if (!(value.is(Op::Not) && value.type == kBool) &&
      !(value.is(Op::Bitcast) && value.type.isInteger()))
    return false;
  const ValueId source = value.operands[0];
  const Instruction& operand = function_[source];
  return !operand.type.isFloat() && operand.type.length == 1 &&
         (operand.kind() == OpKind::Leaf || operand.is(Op::Get) ||
          values_[indexOf(source)].useCount > 1);
}

void Layout::measure(ValueId id) {
  const Instruction& instruction = function_[id];
  ValueInfo& info = values_[indexOf(id)];
  const bool calls = instruction.is(Op::Intrinsic) || instruction.is(Op::Reference) ||
                     instruction.kind() >= OpKind::Reads;
  info.mayInline = info.useCount == 1 && instruction.type != kVoid && !instruction.is(Op::Copy);
  info.isCheap = !calls;
  info.size = instruction.is(Op::Reference)                            ? 4
              : calls || (instruction.is(Op::Bitcast) && !isAlias(id)) ? 2
                                                                       : 1;
  std::vector<ValueInfo*> parts;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const ValueId operand = instruction.operands[i];
    ValueInfo& part = values_[indexOf(operand)];
    // Only an assignment can be `precise`, so such a value goes no further than one.
    const bool losesPrecision = function_[operand].has(Flag::Precise) &&
                                !instruction.has(Flag::Precise) && !instruction.is(Op::Set);
    if (isAlias(id) || losesPrecision || positions_.blockOf(operand) != positions_.blockOf(id) ||
        (isConditional(instruction, i) && (!part.isCheap || part.size > kLargestConditional)))
      part.mayInline = false;
    info.size += part.mayInline ? part.size : 1;
    if (part.mayInline && !function_[operand].is(Op::Reference)) parts.push_back(&part);
    info.isCheap &= !part.mayInline || part.isCheap;
  }
  std::ranges::stable_sort(parts, std::greater(), &ValueInfo::size);
  for (ValueInfo* part : parts) {
    if (info.size <= kLargestExpression || part->size <= 3 || instruction.is(Op::Set)) break;
    part->mayInline = false;
    info.size -= part->size - 1;
  }
}

/// Whether it would give the same if it were evaluated at a later position.
bool Layout::staysValid(ValueId id, uint32_t until) const {
  const Instruction& value = function_[id];
  const uint32_t position = positions_.of(id);
  if (value.is(Op::Get)) return !positions_.isSetBetween(value.immediate, position, until);
  if (hasEffect(value)) return !hasBetween(accesses_, position, until);
  return value.kind() != OpKind::Reads || !hasBetween(effects_, position, until);
}

void Layout::place(ValueId id) {
  const Instruction& instruction = function_[id];
  ValueInfo& info = values_[indexOf(id)];
  const bool isAlwaysInline =
      instruction.is(Op::Reference) || instruction.is(Op::Result) || isAlias(id);
  if (isAlwaysInline ||
      ((info.mayInline || instruction.is(Op::Get)) && staysValid(id, info.lastUse))) {
    info.form = Form::Inline;
  } else if (const ValueId set = info.firstUser;
             set != kNoValue && function_[set].is(Op::Set) && !instruction.is(Op::Copy) &&
             positions_.blockOf(set) == positions_.blockOf(id) && staysValid(id, info.firstUse) &&
             !positions_.isSetBetween(function_[set].immediate, info.firstUse, info.lastUse)) {
    info.form = Form::Assigned;
  }
  if (info.form != Form::Statement && instruction.has(Flag::Precise) &&
      function_[info.firstUser].is(Op::Set))
    isPrecise_[function_[info.firstUser].immediate] = true;

  const uint32_t first = info.form == Form::Statement ? positions_.of(id) : info.firstUse;
  const uint32_t last = info.form == Form::Inline ? info.lastUse : first;
  for (const ValueId operand : instruction.operands) {
    if (function_[operand].kind() == OpKind::Leaf) continue;
    ValueInfo& used = values_[indexOf(operand)];
    used.lastUse =
        std::max(used.lastUse, positions_.horizon(operand, positions_.blockOf(id), last));
    // Of two uses in one statement, the one that is not the assignment comes first.
    if (first > used.firstUse) continue;
    used.firstUse = first;
    used.firstUser = id;
  }
}

/// Each goes in the innermost block that holds all its accesses, and that its loops allow.
void Layout::placeDeclarations() {
  const auto leave = [&](ValueId id) { return positions_[positions_.blockOf(id)].owner; };
  for (const ValueId id : positions_.inOrder()) {
    if (!function_[id].is(Op::Get) && !function_[id].is(Op::Set)) continue;
    ValueId& anchor = anchors_[function_[id].immediate];
    if (anchor == kNoValue) anchor = id;
    for (ValueId access = id; positions_.blockOf(access) != positions_.blockOf(anchor);) {
      const bool isDeeper = positions_[positions_.blockOf(access)].depth >
                            positions_[positions_.blockOf(anchor)].depth;
      ValueId& inner = isDeeper ? access : anchor;
      inner = leave(inner);
    }
  }
  for (uint32_t variable = 0; variable < anchors_.size(); ++variable) {
    ValueId& anchor = anchors_[variable];
    if (anchor == kNoValue) continue;
    while (positions_[positions_.blockOf(anchor)].loopDepth >
           function_.variables[variable].deepestScope)
      anchor = leave(anchor);
    declarations_[anchor].push_back(variable);
  }
}

const std::vector<uint32_t>& Layout::declaredAt(ValueId id) const {
  static const std::vector<uint32_t> kNone;
  const auto found = declarations_.find(id);
  return found == declarations_.end() ? kNone : found->second;
}

bool Layout::isVisibleOutside(ValueId id, ValueId loop) const {
  const Instruction& value = function_[id];
  const auto isOutside = [&](ValueId declaration) {
    return positions_.of(declaration) <= positions_.of(loop);
  };
  if (value.kind() == OpKind::Leaf) return true;
  if (formOf(id) == Form::Statement) return isOutside(id);
  if (formOf(id) == Form::Assigned)
    return isOutside(anchors_[function_[assignmentOf(id)].immediate]);
  if (value.is(Op::Get)) return isOutside(anchors_[value.immediate]);
  return std::ranges::all_of(value.operands,
                             [&](ValueId operand) { return isVisibleOutside(operand, loop); });
}

}  // namespace ptxvk::glsl
