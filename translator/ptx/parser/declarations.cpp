#include "translator/ptx/parser/declarations.h"

#include <fmt/format.h>
#include <charconv>

#include <algorithm>
#include <bit>

#include "translator/demangle.h"
#include "translator/limits.h"
#include "translator/ptx/parser/constants.h"
#include "translator/ptx/parser/initializer.h"

namespace ptxvk::parser {
namespace {

using ir::Space;
using ir::Type;

constexpr uint64_t kLargestAlignment = 65536;

std::optional<Space> spaceNamed(const Token& token) {
  if (!token.is(Token::Kind::Directive)) return std::nullopt;
  const std::optional<ir::Modifier> modifier = ir::modifierNamed(token.word());
  if (!modifier || !ir::kSpaceModifiers.has(*modifier)) return std::nullopt;
  return ir::spaceOf({*modifier});
}

/// What precedes the names in a declaration.
struct Specifiers {
  /// Nothing for registers.
  std::optional<Space> space;
  RegisterType type;
  uint32_t alignment = 0;
};

uint32_t parseAlignment(Lexer& lexer) {
  const Location location = lexer.peek().location;
  const uint64_t value = parseIntegerLiteral(lexer);
  if (!std::has_single_bit(value) || value > kLargestAlignment) {
    throw DiagnosticError(
        location, fmt::format("an alignment must be a power of two up to {}", kLargestAlignment));
  }
  return static_cast<uint32_t>(value);
}

Specifiers parseSpecifiers(Lexer& lexer) {
  if (!startsDeclaration(lexer)) lexer.failExpecting("a state space such as .param or .reg");
  const Token first = lexer.next();
  Specifiers result{.space = spaceNamed(first), .type = {}};
  // Constant banks are one memory here.
  if (result.space == Space::Const && lexer.accept("[")) {
    parseInteger(lexer);
    lexer.expect("]");
  }
  bool describesPointee = false;
  while (lexer.peek().is(Token::Kind::Directive)) {
    const Token token = lexer.next();
    if (token.is(".align")) {
      const uint32_t alignment = parseAlignment(lexer);
      if (!describesPointee) result.alignment = alignment;
    } else if (token.is(".v2") || token.is(".v4")) {
      result.type.length = token.is(".v2") ? 2 : 4;
    } else if (token.is(".b128")) {
      result.type = {Type::B64, 2};
    } else if (token.is(".ptr")) {
      describesPointee = true;
    } else if (token.is(".attribute")) {
      while (!lexer.peek().is(Token::Kind::End) && !lexer.accept(")")) lexer.next();
    } else if (const std::optional<Type> type = ir::typeNamed(token.word());
               type && ir::kindOf(*type) != ir::TypeKind::Packed) {
      result.type.element = *type;
    } else if (!describesPointee || !spaceNamed(token)) {
      throw DiagnosticError(token.location,
                            fmt::format("'{}' is not supported in a declaration", token.text));
    }
  }
  if (result.type.element == Type::None) lexer.failExpecting("a type");
  if (result.space && result.type.element == Type::Pred) {
    throw DiagnosticError(first.location, "a predicate can only be a register");
  }
  if (first.is(".tex")) return {.space = Space::Global, .type = {Type::TexRef}};
  return result;
}

/// Multiplies out `[2][3]`. A first dimension left open is 0.
std::vector<uint64_t> parseDimensions(Lexer& lexer, const Token& name, RegisterType type) {
  std::vector<uint64_t> dimensions;
  uint64_t bytes = uint64_t{ir::sizeOf(type.element)} * type.length;
  while (lexer.accept("[")) {
    const uint64_t extent = lexer.peek().is("]") ? 0 : parseInteger(lexer);
    lexer.expect("]");
    if (extent == 0 && !dimensions.empty()) {
      throw DiagnosticError(name.location, "only the first dimension may be left open");
    }
    if (extent > limits::kVariableBytes / bytes || dimensions.size() >= limits::kNesting) {
      throw DiagnosticError(name.location, fmt::format("'{}' is larger than the limit of {} MiB",
                                                       name.text, limits::kVariableBytes >> 20));
    }
    bytes *= std::max<uint64_t>(extent, 1);
    dimensions.push_back(extent);
  }
  if (type.length > 1) dimensions.push_back(type.length);
  return dimensions;
}

/// How firm a claim a variable has to its name, against another unit's.
int strengthOf(const ir::Variable& variable) {
  if (variable.linkage == ir::Linkage::Extern) return 0;
  return variable.linkage == ir::Linkage::Weak || variable.linkage == ir::Linkage::Common ? 1 : 2;
}

/// The slot for a variable: a new one, or that of an earlier declaration which it overrides.
/// Nothing if the earlier one stands.
std::optional<ir::VariableId> declareVariable(Context& context, const Token& name,
                                              const ir::Variable& variable) {
  const ir::Operand* known =
      context.inFunction ? nullptr : context.findEarlier(name, variable.linkage);
  if (known != nullptr && known->isVariable()) {
    const ir::Variable& earlier = context.module.variables[known->id];
    if (earlier.space != variable.space)
      throw DiagnosticError({name.location,
                             fmt::format("'{}' was declared differently", readableName(name.text)),
                             true});
    const auto rank = [](const ir::Variable& v) { return std::pair(strengthOf(v), v.size()); };
    if (strengthOf(earlier) == 2 && strengthOf(variable) == 2)
      throw DiagnosticError(
          {name.location, fmt::format("'{}' is declared twice", readableName(name.text)), true});
    return rank(variable) > rank(earlier) ? std::optional(known->id) : std::nullopt;
  }
  const auto id = static_cast<ir::VariableId>(context.module.variables.size());
  context.scopes.declare(name, ir::Operand::variable(id));
  if (!context.inFunction && variable.linkage != ir::Linkage::Internal)
    context.linkedNames[name.text] = ir::Operand::variable(id);
  return context.module.addVariable({});
}

ir::VariableId parseVariable(Context& context, const Specifiers& specifiers, ir::Linkage linkage) {
  const Token name = context.lexer.expect(Token::Kind::Identifier, "a name");
  const std::vector<uint64_t> dimensions = parseDimensions(context.lexer, name, specifiers.type);
  const uint32_t naturalAlignment = ir::sizeOf(specifiers.type.element) * specifiers.type.length;
  ir::Variable variable{.name = std::string(name.text),
                        .location = name.location,
                        .space = *specifiers.space,
                        .linkage = linkage,
                        .type = specifiers.type.element,
                        .isArray = !dimensions.empty(),
                        .vectorLength = specifiers.type.length,
                        .alignment = std::max(specifiers.alignment, naturalAlignment)};
  for (const uint64_t extent : dimensions) variable.elements *= extent;

  // Declared before its initialiser, which may hold its own address.
  const std::optional<ir::VariableId> slot = declareVariable(context, name, variable);
  if (!slot) {
    if (context.lexer.accept("=")) parseInitializer(context, variable, dimensions);
    return context.scopes.findInModule(name.text)->id;
  }
  const ir::VariableId id = *slot;
  context.module.variables[id] = std::move(variable);
  if (context.lexer.accept("=")) {
    // Until its value is known it counts as undefined, so that no kernel runs on half of it.
    context.module.variables[id].linkage = ir::Linkage::Extern;
    parseInitializer(context, context.module.variables[id], dimensions);
    context.module.variables[id].linkage = linkage;
  }
  return id;
}

void parseRegisters(Context& context, RegisterType type) {
  const Token name = context.lexer.expect(Token::Kind::Identifier, "a register name");
  // Open64 declares some outside any function and never uses them. A use is refused as undeclared.
  if (context.lexer.accept("<")) {
    const uint64_t count = parseIntegerLiteral(context.lexer);
    if (count > limits::kRegisters) throw DiagnosticError(limits::tooManyRegisters(name.location));
    if (context.inFunction) context.scopes.declareRegisters(name, count, type);
    context.lexer.expect(">");
  } else if (context.inFunction) {
    context.scopes.declareRegister(name, type, context.function);
  }
}

}  // namespace

ir::Linkage parseLinkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return ir::Linkage::Visible;
  if (lexer.accept(".extern")) return ir::Linkage::Extern;
  if (lexer.accept(".weak")) return ir::Linkage::Weak;
  if (lexer.accept(".common")) return ir::Linkage::Common;
  return ir::Linkage::Internal;
}

bool startsDeclaration(const Lexer& lexer) {
  return lexer.peek().is(".reg") || lexer.peek().is(".tex") || spaceNamed(lexer.peek());
}

std::vector<ir::VariableId> parseDeclaration(Context& context, ir::Linkage linkage) {
  const Specifiers specifiers = parseSpecifiers(context.lexer);
  std::vector<ir::VariableId> variables;
  do {
    if (context.statementCount++ > limits::kStatements) throw DiagnosticError(context.whyStopped());
    if (specifiers.space) {
      variables.push_back(parseVariable(context, specifiers, linkage));
    } else {
      parseRegisters(context, specifiers.type);
    }
  } while (context.lexer.accept(","));
  context.lexer.expect(";");
  return variables;
}

std::vector<ir::Operand> parseFormals(Context& context) {
  Lexer& lexer = context.lexer;
  std::vector<ir::Operand> formals;
  lexer.expect("(");
  if (lexer.accept(")")) return formals;
  do {
    if (!lexer.peek().is(".param") && (context.function.isKernel || !lexer.peek().is(".reg"))) {
      lexer.failExpecting(context.function.isKernel ? ".param" : ".param or .reg");
    }
    const Specifiers specifiers = parseSpecifiers(lexer);
    if (specifiers.space) {
      formals.push_back(
          ir::Operand::variable(parseVariable(context, specifiers, ir::Linkage::Internal)));
      continue;
    }
    const Token name = lexer.expect(Token::Kind::Identifier, "a name");
    const ir::Operand declared =
        context.scopes.declareRegister(name, specifiers.type, context.function);
    for (const ir::Operand& member : declared.members()) {
      formals.emplace_back(member).type = specifiers.type.element;
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return formals;
}

bool parseAnnotation(Context& context) {
  Lexer& lexer = context.lexer;
  ir::LineTable& lines = *context.module.lines;
  const Location start = lexer.peek().location;
  // A wrong number here costs only a comment.
  const auto number = [&] {
    uint64_t value = 0;
    const std::string_view text = lexer.peek().is(Token::Kind::Number) ? lexer.next().text : "";
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  };
  // Each unit numbers its own files.
  const auto fileNumber = [&] { return uint64_t{context.unit} << 32 | (number() & UINT32_MAX); };
  if (lexer.accept(".file")) {
    const uint64_t file = fileNumber();
    if (const Token& name = lexer.peek(); name.is(Token::Kind::String))
      lines.files[file] = name.text.substr(1, name.text.size() - 2);
    lexer.skipRestOfLine();
  } else if (lexer.accept(".loc")) {
    lines.entries.push_back({start, fileNumber(), number()});
    while (lexer.peek().is(Token::Kind::Number)) lexer.next();
    if (lexer.accept(",")) lexer.skipRestOfLine();
  } else if (lexer.accept(".section")) {
    while (!lexer.peek().is(Token::Kind::End) && !lexer.peek().is("}")) lexer.next();
    lexer.expect("}");
  } else if (lexer.accept(".pragma")) {
    do {
      lexer.expect(Token::Kind::String, "a string");
    } while (lexer.accept(","));
    lexer.expect(";");
  } else {
    return false;
  }
  return true;
}

}  // namespace ptxvk::parser
