#include "translator/ptx/parser/instructions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "translator/ptx/ir/builder.h"
#include "translator/ptx/ir/validate.h"
#include "translator/ptx/parser/constants.h"

namespace ptxvk::parser {
namespace {

using ir::Operand;
using Kind = Operand::Kind;

bool isOneOf(const Token& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name.text) != 0;
}

ir::Mnemonic parseMnemonic(Lexer& lexer) {
  const Token name = lexer.expect(Token::Kind::Identifier, "an instruction");
  if (!ir::isKnownInstruction(name.text)) {
    refuseIfMeaningless(name);
    throw DiagnosticError(
        name.location, fmt::format("the instruction '{}' is unknown or not supported", name.text));
  }
  ir::Mnemonic mnemonic{name.text};
  size_t typeCount = 0;
  while (lexer.peek().is(Token::Kind::Directive)) {
    const Token suffix = lexer.next();
    // The layouts of two matrices are one modifier, since their order matters.
    const bool isTwoLayouts = (suffix.is(".row") || suffix.is(".col")) &&
                              (lexer.peek().is(".row") || lexer.peek().is(".col"));
    if (isTwoLayouts) {
      mnemonic.modifiers.insert(
          *ir::modifierNamed(fmt::format("{}{}", suffix.word(), lexer.next().text)));
      continue;
    }
    const auto refuse = [&](std::string_view why) {
      throw DiagnosticError(suffix.location,
                            fmt::format("'{}' on '{}' is {}", suffix.text, name.text, why));
    };
    if (suffix.is(".b128") && typeCount == 0 && isOneOf(name, {"ld", "ldu", "st", "mov"})) {
      // A register of 128 bits is a vector of two.
      mnemonic.types[typeCount++] = ir::Type::B64;
      mnemonic.modifiers.insert(ir::Modifier::V2);
    } else if (const std::optional<ir::Type> type = ir::typeNamed(suffix.word())) {
      if (typeCount == mnemonic.types.size()) refuse("one type too many");
      mnemonic.types[typeCount++] = *type;
    } else if (const std::optional<ir::Modifier> modifier = ir::modifierNamed(suffix.word())) {
      if (mnemonic.modifiers.has(*modifier)) refuse("repeated");
      mnemonic.modifiers.insert(*modifier);
    } else if (!ir::isCacheHint(suffix.word()) ||
               !isOneOf(name, {"ld", "st", "cp", "prefetch", "createpolicy", "applypriority"})) {
      refuseIfMeaningless(suffix);
      // The suffix that names the feature may be the next, as in `cp.async.bulk.tensor`.
      if (lexer.peek().is(Token::Kind::Directive)) refuseIfMeaningless(lexer.peek());
      refuse("unknown or not supported");
    }
  }
  return mnemonic;
}

/// A module repeats a few hundred mnemonics many times over.
ir::Mnemonic parseOrRecallMnemonic(Context& context) {
  Lexer& lexer = context.lexer;
  const std::string_view word = lexer.peekDotted();
  Lexer after = lexer;
  after.skipDotted(word);
  // Suffixes may also follow a space, or hold colons.
  if (after.peek().is(Token::Kind::Directive) || after.peek().is(":")) return parseMnemonic(lexer);
  const auto known = context.mnemonics.find(word);
  if (known == context.mnemonics.end())
    return context.mnemonics.emplace(word, parseMnemonic(lexer)).first->second;
  lexer = after;
  return known->second;
}

std::optional<Operand> specialRegister(std::string_view name) {
  for (const ir::SpecialInfo& info : ir::kSpecials) {
    if (info.name != name) continue;
    const auto component = [&](uint64_t index) {
      return Operand{
          .kind = Kind::Special, .id = static_cast<uint32_t>(info.special), .value = index};
    };
    if (!info.isVector) return component(0);
    return Operand::list({component(0), component(1), component(2), Operand::immediate(0)});
  }
  return std::nullopt;
}

/// The special registers that never change during a launch, and are the same on every device.
std::optional<Operand> fixedRegister(Context& context, const Token& name) {
  constexpr std::string_view kEnvironment = "%envreg";
  constexpr uint32_t kEnvironmentRegisters = 32;
  if (name.text.starts_with(kEnvironment)) {
    uint32_t index = kEnvironmentRegisters;
    const char* end = name.text.data() + name.text.size();
    const bool isNumber =
        std::from_chars(name.text.data() + kEnvironment.size(), end, index).ptr == end;
    if (isNumber && index < kEnvironmentRegisters) return Operand::immediate(0);
  }
  // Cooperative groups keep 288 bytes at the second offset, for tiles of several warps.
  constexpr uint64_t kReservedBytes = 384;
  constexpr std::pair<std::string_view, uint64_t> kOffsets[] = {
      {"%reserved_smem_offset_begin", 0},
      {"%reserved_smem_offset_0", 0},
      {"%reserved_smem_offset_1", 64},
      {"%reserved_smem_offset_end", kReservedBytes}};
  if (name.is("%reserved_smem_offset_cap")) return Operand::immediate(kReservedBytes);
  for (const auto& [spelling, offset] : kOffsets) {
    if (!name.is(spelling)) continue;
    if (!context.reservedShared) {
      context.reservedShared = context.module.addVariable({.name = "reserved_shared",
                                                           .location = name.location,
                                                           .space = ir::Space::Shared,
                                                           .elements = kReservedBytes,
                                                           .isArray = true,
                                                           .alignment = 16});
    }
    return Operand::variable(*context.reservedShared, offset);
  }
  return std::nullopt;
}

/// A name, with a component such as `.x` if it is a vector.
Operand parseName(Context& context) {
  Lexer& lexer = context.lexer;
  const Token name = lexer.expect(Token::Kind::Identifier, "an operand");
  if (name.is("_")) return {};
  std::optional<Operand> meaning = context.scopes.find(name.text, context.function);
  if (!meaning) meaning = specialRegister(name.text);
  if (!meaning) meaning = fixedRegister(context, name);
  if (!meaning) {
    refuseIfMeaningless(name);
    const bool maySpecial = name.text.starts_with('%') && name.text.size() > 4;
    throw DiagnosticError(name.location,
                          fmt::format("'{}' is not declared{}", name.text,
                                      maySpecial ? ", nor a supported special register" : ""));
  }
  if (!meaning->is(Kind::List) || !lexer.peek().is(Token::Kind::Directive)) return *meaning;
  const Token selector = lexer.next();
  const size_t index = std::string_view("xyzwrgba").find(selector.word());
  if (selector.word().size() != 1 || index == std::string_view::npos ||
      index % 4 >= meaning->elements.size()) {
    throw DiagnosticError(selector.location,
                          fmt::format("'{}' has no component {}", name.text, selector.text));
  }
  return meaning->elements[index % 4];
}

class OperandParser {
 public:
  OperandParser(Context& context, ir::Builder& builder, const ir::Mnemonic& mnemonic)
      : context_(context), lexer_(context.lexer), builder_(builder), mnemonic_(mnemonic) {}

  std::vector<Operand> parseAll() {
    if (mnemonic_.name == "call") return parseCall();
    std::vector<Operand> operands;
    if (lexer_.peek().is(";")) return operands;
    operands.reserve(4);
    do {
      operands.push_back(parseOperand());
    } while (lexer_.accept(","));
    return operands;
  }

 private:
  /// Always three operands: results, callee, arguments.
  std::vector<Operand> parseCall() {
    std::vector<Operand> operands{Operand::list({}), {}, Operand::list({})};
    if (lexer_.accept("(")) {
      operands[0] = parseList(")");
      lexer_.expect(",");
    }
    operands[1] = parseName(context_);
    if (!operands[1].is(Kind::Function) && !operands[1].isRegister())
      lexer_.failExpecting("a function before this");
    if (lexer_.peek().is(",") && lexer_.peekSecond().is("(")) {
      lexer_.next();
      lexer_.next();
      operands[2] = parseList(")");
    }
    if (lexer_.accept(","))
      lexer_.expect(Token::Kind::Identifier, "a prototype or a list of targets");
    return operands;
  }

  Operand parseOperand() {
    if (lexer_.accept("{")) return parseList("}");
    if (lexer_.accept("[")) return parseBrackets();
    Operand operand = parseValue();
    if (lexer_.accept("|")) return {.kind = Kind::Pair, .elements = {operand, parseValue()}};
    // `array[3]` needs no brackets around it.
    if ((!operand.isVariable() && !std::exchange(hasIndexed_, false)) || !accessesMemory())
      return operand;
    const uint64_t offset = std::exchange(operand.value, 0);
    return Operand::address(operand, offset);
  }

  [[nodiscard]] bool accessesMemory() const {
    return mnemonic_.name == "ld" || mnemonic_.name == "st";
  }

  Operand parseList(std::string_view closer) {
    Operand list = Operand::list({});
    while (!lexer_.accept(closer)) {
      if (!list.elements.empty()) lexer_.expect(",");
      const Operand value = parseValue();
      for (const Operand& member : value.members()) list.elements.push_back(member);
    }
    return list;
  }

  Operand parseBrackets() {
    Operand result =
        Operand::address(startsConstant(lexer_) ? parseConstant(lexer_) : parseName(context_));
    result.value = parseElement(result.base());
    result.value += parseDisplacement(lexer_);
    hasIndexed_ = false;
    while (lexer_.accept(",")) {
      result.kind = Kind::Image;
      result.elements.push_back(lexer_.accept("{") ? parseList("}") : parseValue());
    }
    lexer_.expect("]");
    return result;
  }

  /// Returns the offset of `[3]` after an array. With `[%r1 + 3]`, the array is replaced by a
  /// register that points to element `%r1`.
  uint64_t parseElement(Operand& array) {
    if (!array.isVariable() || !lexer_.accept("[")) return 0;
    const ir::Variable& variable = context_.module.variables[array.id];
    const uint64_t stride = uint64_t{ir::sizeOf(variable.type)} * variable.vectorLength;
    const bool isFixed = startsConstant(lexer_);
    if (!isFixed) array = addressOfElement(array, stride);
    const uint64_t index = isFixed ? parseInteger(lexer_) : parseDisplacement(lexer_);
    lexer_.expect("]");
    return index * stride;
  }

  Operand addressOfElement(const Operand& array, uint64_t stride) {
    const Token name = lexer_.peek();
    const Operand index = parseName(context_);
    const ir::Type held =
        index.isRegister() ? context_.function.registers[index.id].type : ir::Type::Pred;
    if (held == ir::Type::Pred || ir::isFloat(held))
      throw DiagnosticError(name.location, "an index must be a number or an integer register");
    const bool givesAddress = mnemonic_.name == "mov" || mnemonic_.name == "cvta";
    const ir::Type type =
        (givesAddress ? ir::widthOf(mnemonic_.types[0]) : context_.module.addressSize) == 64
            ? ir::Type::U64
            : ir::Type::U32;
    const ir::Space space = context_.module.variables[array.id].space;
    const Operand start =
        givesAddress || ir::spaceOf(mnemonic_.modifiers) != ir::Space::Generic
            ? builder_.compute("array", {"mov", {}, {type}}, {array})
            : builder_.compute("array", {"cvta", {ir::modifierOf(space)}, {type}}, {array});
    const Operand steps = builder_.compute(
        "index", {"cvt", {}, {type, ir::integerType(ir::TypeKind::Signed, ir::widthOf(held))}},
        {index});
    hasIndexed_ = true;
    return builder_.compute("element", {"mad", {ir::Modifier::Lo}, {type}},
                            {steps, Operand::immediate(stride), start});
  }

  /// `-a.h1`
  Operand parseVideoRegister() {
    const bool negated = lexer_.accept("-");
    Operand operand = parseName(context_);
    operand.negated = negated;
    if (!operand.isRegister() || !lexer_.peek().is(Token::Kind::Directive)) return operand;
    if (lexer_.peek().word().size() > sizeof(operand.value)) lexer_.failExpecting("a selector");
    const std::string_view letters = lexer_.next().word();
    std::memcpy(&operand.value, letters.data(), letters.size());
    return operand;
  }

  Operand parseValue() {
    const bool namesRegister =
        !startsConstant(lexer_) ||
        (lexer_.peek().is("-") && lexer_.peekSecond().is(Token::Kind::Identifier));
    if (mnemonic_.name.starts_with('v') && mnemonic_.name != "vote" && namesRegister)
      return parseVideoRegister();
    const bool negated = lexer_.peek().is("!") && lexer_.peekSecond().is(Token::Kind::Identifier);
    if (negated) lexer_.next();
    if (!negated && startsConstant(lexer_)) return parseConstant(lexer_);
    Operand operand = parseName(context_);
    operand.negated = negated;
    if (operand.isVariable()) {
      uint64_t offset = parseElement(operand);
      offset += parseDisplacement(lexer_);
      if (operand.isRegister())
        return builder_.compute("add", operand.type, {operand, Operand::immediate(offset)});
      operand.value += offset;
    } else if (operand.isRegister() && (lexer_.peek().is("+") || lexer_.peek().is("-"))) {
      const uint32_t width =
          std::max(16U, ir::widthOf(context_.function.registers[operand.id].type));
      return builder_.compute("sum", {"add", {}, {ir::integerType(ir::TypeKind::Unsigned, width)}},
                              {operand, Operand::immediate(parseDisplacement(lexer_))});
    }
    return operand;
  }

  Context& context_;
  Lexer& lexer_;
  ir::Builder& builder_;
  const ir::Mnemonic& mnemonic_;
  /// The last value was an array with a register for its index.
  bool hasIndexed_ = false;
};

/// `mov.b128` may also split its value into four words, or make it of them.
bool movesFourWords(const ir::Mnemonic& mnemonic, const std::vector<Operand>& operands) {
  return mnemonic.name == "mov" && mnemonic.modifiers.has(ir::Modifier::V2) &&
         mnemonic.types[0] == ir::Type::B64 && operands.size() == 2 &&
         std::minmax({operands[0].elements.size(), operands[1].elements.size()}) ==
             std::pair<size_t, size_t>(2, 4);
}

Operand halfOf(const Operand& list, size_t half) {
  if (list.elements.size() == 2) return list.elements[half];
  return Operand::list({list.elements[2 * half], list.elements[2 * half + 1]});
}

Operand parseRegisterOfWidth(Context& context, ir::Type type, std::string_view what) {
  const Token name = context.lexer.peek();
  Operand operand = parseName(context);
  if (!operand.isRegister() ||
      ir::widthOf(context.function.registers[operand.id].type) != ir::widthOf(type)) {
    throw DiagnosticError(name.location, fmt::format("'{}' is not {}", name.text, what));
  }
  operand.type = type;
  return operand;
}

}  // namespace

void refuseIfMeaningless(const Token& word) {
  const std::string_view feature = ir::whyMeaningless(word.text);
  if (!feature.empty())
    throw DiagnosticError(word.location,
                          fmt::format("'{}': {} have no meaning on Vulkan", word.text, feature));
}

std::optional<Operand> parseGuard(Context& context) {
  if (!context.lexer.accept("@")) return std::nullopt;
  const bool negated = context.lexer.accept("!");
  Operand guard = parseRegisterOfWidth(context, ir::Type::Pred, "a predicate");
  guard.negated = negated;
  return guard;
}

Operand parseIndex(Context& context) {
  if (!startsConstant(context.lexer)) {
    return parseRegisterOfWidth(context, ir::Type::U32, "a 32-bit register");
  }
  Operand index = Operand::immediate(parseInteger(context.lexer) & UINT32_MAX);
  index.type = ir::Type::U32;
  return index;
}

void parseInstruction(Context& context, const std::optional<Operand>& guard,
                      std::vector<ir::Instruction>& output) {
  ir::Builder builder(context.module, context.function, output, context.lexer.peek().location);
  ir::Mnemonic mnemonic = parseOrRecallMnemonic(context);
  std::vector<Operand> operands = OperandParser(context, builder, mnemonic).parseAll();
  if (!context.lexer.peek().is(";")) context.lexer.failExpecting("',' or ';'");
  const bool movesSpecials = mnemonic.name == "mov" && operands.size() == 2 &&
                             operands[1].is(Kind::List) && operands[1].elements.size() == 4 &&
                             operands[1].elements[0].is(Kind::Special);
  for (size_t i = 0; movesSpecials && i < 3; ++i) {
    // `%tid` as a whole has no other spelling once it is split.
    operands[1].elements[i] = builder.compute("mov", mnemonic.types[0], {operands[1].elements[i]});
  }
  // A cache policy changes no result.
  if (mnemonic.modifiers.has(ir::Modifier::CachePolicy) && operands.size() > 2) {
    mnemonic.modifiers.erase(ir::Modifier::CachePolicy);
    operands.pop_back();
  }
  if (movesFourWords(mnemonic, operands)) {
    for (size_t half = 0; half < 2; ++half)
      builder
          .emit({"mov", {}, {ir::Type::B64}},
                {halfOf(operands[0], half), halfOf(operands[1], half)})
          .guard = guard;
  } else {
    builder.emit(mnemonic, std::move(operands)).guard = guard;
  }
  context.lexer.next();
}

}  // namespace ptxvk::parser
