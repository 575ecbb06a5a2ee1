#include "translator/ptx/parser/instructions.h"

#include <fmt/format.h>

#include <cstring>

#include "translator/ptx/ir/builder.h"
#include "translator/ptx/ir/validate.h"
#include "translator/ptx/parser/constants.h"

namespace ptxvk::parser {
namespace {

using ir::Operand;
using Kind = Operand::Kind;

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
    if (const std::optional<ir::Type> type = ir::typeNamed(suffix.word())) {
      if (typeCount == mnemonic.types.size()) refuse("one type too many");
      mnemonic.types[typeCount++] = *type;
    } else if (const std::optional<ir::Modifier> modifier = ir::modifierNamed(suffix.word())) {
      if (mnemonic.modifiers.has(*modifier)) refuse("repeated");
      mnemonic.modifiers.insert(*modifier);
    } else if (!ir::isCacheHint(suffix.word()) ||
               (!name.is("ld") && !name.is("st") && !name.is("cp") && !name.is("prefetch"))) {
      refuseIfMeaningless(suffix);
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

/// A name, with a component such as `.x` if it is a vector.
Operand parseName(Context& context) {
  Lexer& lexer = context.lexer;
  const Token name = lexer.expect(Token::Kind::Identifier, "an operand");
  if (name.is("_")) return {};
  std::optional<Operand> meaning = context.scopes.find(name.text, context.function);
  if (!meaning) meaning = specialRegister(name.text);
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
    if (!operand.isVariable() || !(mnemonic_.name == "ld" || mnemonic_.name == "st"))
      return operand;
    // `array[3]` needs no brackets around it.
    return Operand::address(Operand::variable(operand.id), operand.value);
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
    result.value = parseElementOffset(result.base()) + parseDisplacement(lexer_);
    while (lexer_.accept(",")) {
      result.kind = Kind::Image;
      result.elements.push_back(lexer_.accept("{") ? parseList("}") : parseValue());
    }
    lexer_.expect("]");
    return result;
  }

  uint64_t parseElementOffset(const Operand& array) {
    if (!array.isVariable() || !lexer_.accept("[")) return 0;
    const uint64_t index = parseInteger(lexer_);
    lexer_.expect("]");
    const ir::Variable& variable = context_.module.variables[array.id];
    return index * ir::sizeOf(variable.type) * variable.vectorLength;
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
      operand.value = parseElementOffset(operand) + parseDisplacement(lexer_);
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
};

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
  const ir::Mnemonic mnemonic = parseOrRecallMnemonic(context);
  std::vector<Operand> operands = OperandParser(context, builder, mnemonic).parseAll();
  if (!context.lexer.peek().is(";")) context.lexer.failExpecting("',' or ';'");
  const bool movesSpecials = mnemonic.name == "mov" && operands.size() == 2 &&
                             operands[1].is(Kind::List) && operands[1].elements.size() == 4 &&
                             operands[1].elements[0].is(Kind::Special);
  for (size_t i = 0; movesSpecials && i < 3; ++i) {
    // `%tid` as a whole has no other spelling once it is split.
    operands[1].elements[i] = builder.compute("mov", mnemonic.types[0], {operands[1].elements[i]});
  }
  builder.emit(mnemonic, std::move(operands)).guard = guard;
  context.lexer.next();
}

}  // namespace ptxvk::parser
