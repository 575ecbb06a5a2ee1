#include "translator/ptx/ir/validate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <unordered_map>
#include <utility>

#include "translator/demangle.h"
#include "translator/ptx/ir/images.h"

namespace ptxvk::ir {
namespace {

using Kind = Operand::Kind;

std::span<const Form> formsNamed(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, std::span<const Form>> map;
    for (const Form& form : allForms()) {
      auto& rows = map[form.name];
      rows = {rows.empty() ? &form : rows.data(), rows.size() + 1};
    }
    return map;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::span<const Form>{} : found->second;
}

std::string listOf(const ModifierSet& modifiers, std::string_view separator) {
  std::vector<std::string> names;
  modifiers.forEach([&](Modifier m) { names.push_back(fmt::format(".{}", nameOf(m))); });
  return fmt::to_string(fmt::join(names, separator));
}

/// How far a row matches. The row that gets furthest explains a refusal best.
enum class Fit : uint8_t { WrongTypes, ExtraModifier, MissingModifier, WrongOperandCount, Fits };

Fit fitOf(const Form& form, const Mnemonic& mnemonic, size_t operandCount) {
  for (size_t i = 0; i < mnemonic.types.size(); ++i) {
    const bool absent = form.types[i].empty() && mnemonic.types[i] == Type::None;
    if (!absent && !form.types[i].has(mnemonic.types[i])) return Fit::WrongTypes;
  }
  if (!(mnemonic.modifiers - form.allowed()).empty()) return Fit::ExtraModifier;
  for (const ModifierSet& group : form.required) {
    if (!group.empty() && !mnemonic.modifiers.hasAny(group)) return Fit::MissingModifier;
  }
  return form.operandCount() == operandCount ? Fit::Fits : Fit::WrongOperandCount;
}

std::string explain(Fit fit, const Form& form, const Mnemonic& mnemonic, size_t operandCount) {
  if (fit == Fit::WrongTypes) return "is not supported with these types";
  if (fit == Fit::ExtraModifier) {
    return "is not supported with " + listOf(mnemonic.modifiers - form.allowed(), ", ");
  }
  for (const ModifierSet& group : form.required) {
    if (!group.empty() && !mnemonic.modifiers.hasAny(group))
      return "needs " + listOf(group, " or ");
  }
  return fmt::format("is supported with {} operands, not {}", form.operandCount(), operandCount);
}

const Form& selectForm(const Mnemonic& mnemonic, size_t operandCount, Location location) {
  const auto refuse = [&](const std::string& why) {
    throw DiagnosticError(location, fmt::format("'{}' {}", spell(mnemonic), why));
  };
  const std::span<const Form> forms = formsNamed(mnemonic.name);
  const Form* best = &forms.front();
  Fit bestFit = Fit::WrongTypes;
  for (const Form& form : forms) {
    if (const Fit fit = fitOf(form, mnemonic, operandCount); fit > bestFit) {
      best = &form;
      bestFit = fit;
    }
    if (bestFit == Fit::Fits) break;
  }
  if (bestFit != Fit::Fits) refuse(explain(bestFit, *best, mnemonic, operandCount));
  for (const auto groups : {exclusiveModifiers(), std::span<const ModifierSet>(best->required)}) {
    for (const ModifierSet& group : groups) {
      const ModifierSet present = mnemonic.modifiers & group;
      if (present.hasSeveral() && best->opcode != Opcode::CopyAsync)
        refuse("cannot combine " + listOf(present, " and "));
    }
  }
  return *best;
}

/// Checks the operands of one instruction against its row, and types them.
class OperandChecker {
 public:
  OperandChecker(const Module& module, const Function& function, Instruction& instruction)
      : module_(module), function_(function), instruction_(instruction) {}

  void run() {
    for (index_ = 0; index_ < instruction_.operands.size(); ++index_) {
      const Role role = instruction_.form->operands[index_];
      written_ = isResult(role);
      check(instruction_.operands[index_], role);
    }
  }

 private:
  enum class Width : uint8_t { Exact, AtLeast };

  [[noreturn]] void fail(std::string_view why) const {
    throw DiagnosticError(instruction_.location, fmt::format("operand {} of '{}' {}", index_ + 1,
                                                             spell(instruction_), why));
  }

  void check(Operand& operand, Role role) {
    const Type first = instruction_.types[0];
    const Type second = instruction_.types[1];
    switch (role) {
      case Role::Result:
      case Role::Value: return scalar(operand, first);
      case Role::WideResult:
      case Role::WideValue: return scalar(operand, integerType(kindOf(first), 2 * widthOf(first)));
      case Role::U32Result:
      case Role::U32: return scalar(operand, Type::U32);
      case Role::F32: return scalar(operand, Type::F32);
      case Role::PredicateResult:
      case Role::Predicate: return scalar(operand, Type::Pred);
      case Role::PredicatePair: return withPredicate(operand, Type::Pred);
      case Role::ResultAndPredicate: return withPredicate(operand, first);
      case Role::SecondValue: return scalar(operand, second);
      case Role::ConvertedResult: return scalar(operand, first, Width::AtLeast);
      case Role::ConvertedValue: return scalar(operand, second, Width::AtLeast);
      case Role::MovedResult:
      case Role::MovedValue: return moved(operand, first);
      case Role::Loaded:
      case Role::Stored: return vector(operand, first, Width::AtLeast);
      case Role::Pointer: return pointer(operand, first);
      case Role::AnyPointer: return pointer(operand, pointerTypeOf(operand));
      case Role::Address:
        return address(operand,
                       instruction_.is(Opcode::CopyAsync) ? Space::Shared : instruction_.space());
      case Role::GlobalAddress: return address(operand, Space::Global);
      case Role::U32AndPredicate: return withPredicate(operand, Type::U32);
      case Role::VideoResult:
      case Role::VideoValue: return videoOperand(operand);
      case Role::FragmentResult:
      case Role::Fragment: return fragment(operand);
      case Role::SizeOrPredicate:
        return scalar(operand, heldType(operand) == Type::Pred ? Type::Pred : Type::U32);
      case Role::Image:
      case Role::ImageAt: return image(operand, role == Role::ImageAt);
      case Role::Gradient: return perCoordinate(operand, Type::F32, 0);
      case Role::TexelOffset:
        if (!operand.is(Kind::List))
          fail("must be offsets in braces; depth compare is not supported");
        return perCoordinate(operand, Type::S32, 0);
      case Role::CallResults:
        return isDirectCall() ? callList(operand, callee().results) : indirectList(operand);
      case Role::CallArguments:
        return isDirectCall() ? callList(operand, callee().parameters) : indirectList(operand);
      case Role::Callee:
        if (!operand.isRegister() && !isDirectCall()) fail("must be a function or a register");
        return pointer(operand, pointerTypeOf(operand));
      case Role::None: return;
    }
  }

  void scalar(Operand& operand, Type type, Width width = Width::Exact) {
    if (operand.is(Kind::List) && operand.elements.size() == 1) {
      operand = Operand(operand.elements[0]);
    }
    if (operand.negated && (type != Type::Pred || written_)) fail("cannot be negated");
    if (operand.isRegister()) {
      checkRegister(function_.registers[operand.id], type, width);
    } else if (written_) {
      if (!operand.is(Kind::Sink)) fail("must be a register");
    } else if (operand.isImmediate()) {
      const std::optional<uint64_t> bits = literalBits(operand, type);
      // An integer could mean its value or its bits.
      const bool isAmbiguous = isFloat(type) && operand.type == Type::S64 && operand.value != 0;
      if (!bits || isAmbiguous) fail(fmt::format("is not a .{} value", nameOf(type)));
      operand.value = *bits;
    } else if (!operand.is(Kind::Special) || type == Type::Pred) {
      fail("must be a register or a number");
    }
    operand.type = type;
  }

  void checkRegister(const Register& reg, Type type, Width width) const {
    const uint32_t has = widthOf(reg.type);
    const bool fits = width == Width::AtLeast ? has >= widthOf(type) : has == widthOf(type);
    if (!fits) {
      fail(fmt::format("must hold a .{} value, but {} is .{}", nameOf(type), reg.name,
                       nameOf(reg.type)));
    }
  }

  void withPredicate(Operand& operand, Type type) {
    if (!operand.is(Kind::Pair)) return scalar(operand, type);
    scalar(operand.elements[0], type);
    scalar(operand.elements[1], Type::Pred);
  }

  void vector(Operand& operand, Type type, Width width) {
    const uint32_t length = instruction_.vectorLength();
    if (length == 1) return scalar(operand, type, width);
    if (!operand.is(Kind::List) || operand.elements.size() != length) {
      fail(fmt::format("must be a vector of {}", length));
    }
    for (Operand& element : operand.elements) scalar(element, type, width);
  }

  void moved(Operand& operand, Type type) {
    if (instruction_.vectorLength() > 1) return vector(operand, type, Width::Exact);
    const auto parts = static_cast<uint32_t>(operand.elements.size());
    if (!operand.is(Kind::List) || parts == 1) return pointer(operand, type);
    if ((parts != 2 && parts != 4) || widthOf(type) < 8 * parts) {
      fail(fmt::format("cannot split .{} into {} parts", nameOf(type), parts));
    }
    if (!written_ && instruction_.operands[0].is(Kind::List)) fail("needs .v2 or .v4");
    for (Operand& element : operand.elements) {
      scalar(element, integerType(TypeKind::Bits, widthOf(type) / parts));
    }
  }

  void pointer(Operand& operand, Type type) {
    if (written_ || !(operand.isVariable() || operand.is(Kind::Function))) {
      return scalar(operand, type);
    }
    if (isFloat(type) || widthOf(type) < 32) fail("is an address, which needs 32 or 64 bits");
    operand.type = type;
  }

  [[nodiscard]] Type pointerTypeOf(const Operand& operand) const {
    if (!operand.isRegister()) return module_.addressSize == 32 ? Type::U32 : Type::U64;
    return widthOf(function_.registers[operand.id].type) == 64 ? Type::U64 : Type::U32;
  }

  /// A register's own type, as bits unless it is a predicate.
  [[nodiscard]] Type heldType(const Operand& operand) const {
    if (!operand.isRegister()) return operand.type == Type::F64 ? Type::B64 : Type::B32;
    const Type type = function_.registers[operand.id].type;
    return type == Type::Pred ? type : integerType(TypeKind::Bits, widthOf(type));
  }

  void fragment(Operand& operand) {
    if (!operand.is(Kind::List)) fail("must be a list in braces");
    for (Operand& element : operand.elements)
      scalar(element, instruction_.type() == Type::F64 ? Type::B64 : Type::B32);
  }

  void videoOperand(Operand& operand) {
    const bool isNegated = std::exchange(operand.negated, false);
    if (isNegated && (written_ || !instruction_.is(Opcode::VideoMad))) fail("cannot be negated");
    scalar(operand, Type::B32);
    operand.negated = isNegated;
  }

  void address(Operand& operand, Space space) {
    if (!operand.is(Kind::Address)) fail("must be an address in brackets");
    Operand& base = operand.base();
    if (base.is(Kind::Function)) fail("is a function, not data");
    pointer(base, pointerTypeOf(base));
    if (!base.isVariable()) return;
    const Variable& variable = module_.variables[base.id];
    if (space != Space::Generic && space != variable.space) {
      fail(fmt::format("names {}, which is in the .{} space", variable.name,
                       nameOf(variable.space)));
    }
  }

  void image(Operand& operand, bool hasCoordinates) {
    if (operand.is(Kind::Address) && operand.value == 0) operand.kind = Kind::Image;
    const bool hasSampler = (instruction_.is(Opcode::Tex) || instruction_.is(Opcode::Tld4)) &&
                            samplerIn(operand) != nullptr;
    if (!operand.is(Kind::Image) ||
        (operand.elements.size() != (hasCoordinates ? 2U : 1U) && !hasSampler)) {
      fail(hasCoordinates ? "must be [texture or surface, {coordinates}]"
                          : "must be [texture or surface]");
    }
    Operand& handle = operand.elements[0];
    const Type held = handle.isVariable() ? module_.variables[handle.id].type : Type::None;
    const bool asksSampler = queriedSamplerField(instruction_, held, false) != nullptr;
    if (handle.isVariable() && (!isOpaque(held) || (held == Type::SamplerRef) != asksSampler))
      fail(asksSampler ? "must name a sampler" : "must name a texture or surface");
    pointer(handle, pointerTypeOf(handle));
    if (hasSampler) sampler(operand.elements[1]);
    if (!hasCoordinates) return;
    const Type type = instruction_.types[1] == Type::None ? Type::S32 : instruction_.types[1];
    perCoordinate(operand.elements.back(), type, hasLayer(instruction_) ? 1 : 0);
  }

  void sampler(Operand& operand) {
    if (operand.is(Kind::Function) ||
        (operand.isVariable() && module_.variables[operand.id].type != Type::SamplerRef))
      fail("must have a sampler after its texture");
    pointer(operand, pointerTypeOf(operand));
  }

  /// A list of `layers` indices, and then of a value for each coordinate.
  void perCoordinate(Operand& list, Type type, size_t layers) {
    if (!list.is(Kind::List)) list = Operand::list({list});
    const size_t needed = layers + coordinateCount(instruction_);
    if (list.elements.size() < needed) fail(fmt::format("needs {} coordinates", needed));
    // Old compilers pad to four with registers of any type; PTX pads three to four.
    list.elements.resize(needed);
    if (needed == 3) list.elements.push_back(Operand(list.elements[2]));
    for (size_t i = 0; i < list.elements.size(); ++i)
      scalar(list.elements[i], i < layers ? Type::U32 : type);
  }

  [[nodiscard]] bool isDirectCall() const { return instruction_.operands[1].is(Kind::Function); }

  /// The prototype is not needed: each value's own size says which functions can be meant.
  void indirectList(Operand& list) {
    for (Operand& value : list.elements) {
      if (!value.isVariable()) scalar(value, heldType(value));
      if (value.isVariable() && module_.variables[value.id].space != Space::Param)
        fail("must be .param or .reg");
    }
  }

  [[nodiscard]] const Function& callee() const {
    return module_.functions[instruction_.operands[1].id];
  }

  void callList(Operand& list, const std::vector<Operand>& formals) {
    if (list.elements.size() != formals.size()) {
      fail(fmt::format("has {} values, but {} has {}", list.elements.size(),
                       readableName(callee().name), formals.size()));
    }
    for (size_t i = 0; i < formals.size(); ++i) {
      Operand& actual = list.elements[i];
      const Variable* formal =
          formals[i].isVariable() ? &module_.variables[formals[i].id] : nullptr;
      if (actual.isVariable()) {
        if (module_.variables[actual.id].space != Space::Param) fail("must be .param or .reg");
      } else if (formal != nullptr && formal->isArray) {
        fail(fmt::format("must be a .param variable for {}", formal->name));
      } else {
        scalar(actual, formal != nullptr ? formal->type : formals[i].type, Width::AtLeast);
      }
    }
  }

  const Module& module_;
  const Function& function_;
  Instruction& instruction_;
  size_t index_ = 0;
  bool written_ = false;
};

}  // namespace

bool isKnownInstruction(std::string_view name) { return !formsNamed(name).empty(); }

std::optional<uint64_t> literalBits(const Operand& literal, Type type) {
  const uint32_t width = widthOf(type);
  if (literal.type != Type::F32 && literal.type != Type::F64) {
    if (type == Type::Pred) return (literal.value != 0) != literal.negated;
    const auto number = static_cast<int64_t>(literal.value);
    if (literal.type == Type::S64 && type == Type::F32) {
      return std::bit_cast<uint32_t>(static_cast<float>(number));
    }
    if (literal.type == Type::S64 && type == Type::F64) {
      return std::bit_cast<uint64_t>(static_cast<double>(number));
    }
    return literal.value & lowBits(width);
  }
  const bool holdsFloat = type == Type::F32 || type == Type::F64 || kindOf(type) == TypeKind::Bits;
  if (!holdsFloat || width < 32) return std::nullopt;
  if (width == widthOf(literal.type)) return literal.value;
  if (width == 32) {
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(literal.value)));
  }
  return std::bit_cast<uint64_t>(
      double{std::bit_cast<float>(static_cast<uint32_t>(literal.value))});
}

Instruction makeInstruction(const Module& module, const Function& function,
                            const Mnemonic& mnemonic, std::vector<Operand> operands,
                            Location location) {
  const Form& form = selectForm(mnemonic, operands.size(), location);
  Instruction instruction{.form = &form,
                          .modifiers = mnemonic.modifiers,
                          .types = mnemonic.types,
                          .location = location,
                          .guard = std::nullopt,
                          .operands = std::move(operands)};
  OperandChecker(module, function, instruction).run();
  return instruction;
}

}  // namespace ptxvk::ir
