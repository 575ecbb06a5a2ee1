#include "translator/ptx/parser/constants.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "translator/limits.h"
#include "translator/ptx/ir/validate.h"

namespace ptxvk::parser {
namespace {

using ir::Operand;
using ir::Type;

Operand constant(uint64_t bits, Type type) {
  return {.kind = Operand::Kind::Immediate, .type = type, .value = bits};
}
Operand truth(bool value) { return constant(value ? 1 : 0, Type::S64); }
Operand real(double value) { return constant(std::bit_cast<uint64_t>(value), Type::F64); }

double asReal(const Operand& value) {
  if (value.type == Type::U64) return static_cast<double>(value.value);
  return std::bit_cast<double>(*ir::literalBits(value, Type::F64));
}

template <typename Number, typename... Base>
Number readDigits(const Token& token, std::string_view digits, Base... base) {
  Number value{};
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base...);
  if (error != std::errc{} || stop != end) {
    throw DiagnosticError(token.location, "this number is malformed or too large");
  }
  return value;
}

Operand parseNumber(const Token& token) {
  std::string_view text = token.text;
  const char marker = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (marker == 'f' || marker == 'd') {
    const Type type = marker == 'f' ? Type::F32 : Type::F64;
    if (text.size() != 2 + ir::widthOf(type) / 4) {
      throw DiagnosticError(token.location, fmt::format("0{} needs {} hexadecimal digits", marker,
                                                        ir::widthOf(type) / 4));
    }
    return constant(readDigits<uint64_t>(token, text.substr(2), 16), type);
  }
  if (marker != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    return real(readDigits<double>(token, text));
  }
  const bool isUnsigned = text.ends_with('U');
  if (isUnsigned) text.remove_suffix(1);
  const int base = marker == 'x' ? 16 : marker == 'b' ? 2 : text[0] == '0' ? 8 : 10;
  const auto value =
      readDigits<uint64_t>(token, text.substr(base == 16 || base == 2 ? 2 : 0), base);
  return constant(value, isUnsigned || value >> 63 != 0 ? Type::U64 : Type::S64);
}

int precedenceOf(const Token& token) {
  constexpr std::pair<std::string_view, int> kOperators[] = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  for (const auto& [text, precedence] : kOperators) {
    if (token.is(text)) return precedence;
  }
  return 0;
}

template <typename Number>
std::optional<Operand> compare(const Token& op, Number a, Number b) {
  if (op.is("==")) return truth(a == b);
  if (op.is("!=")) return truth(a != b);
  if (op.is("<")) return truth(a < b);
  if (op.is(">")) return truth(a > b);
  if (op.is("<=")) return truth(a <= b);
  if (op.is(">=")) return truth(a >= b);
  return std::nullopt;
}

Operand applyToReals(const Token& op, double a, double b) {
  if (auto result = compare(op, a, b)) return *result;
  if (op.is("+")) return real(a + b);
  if (op.is("-")) return real(a - b);
  if (op.is("*")) return real(a * b);
  if (op.is("/")) return real(a / b);
  throw DiagnosticError(op.location, fmt::format("'{}' needs integers", op.text));
}

Operand apply(const Token& op, const Operand& left, const Operand& right) {
  if (ir::isFloat(left.type) || ir::isFloat(right.type)) {
    return applyToReals(op, asReal(left), asReal(right));
  }
  const bool isSigned = left.type == Type::S64 && right.type == Type::S64;
  const Type type = isSigned ? Type::S64 : Type::U64;
  const uint64_t a = left.value;
  const uint64_t b = right.value;
  const auto signedA = static_cast<int64_t>(a);
  const auto signedB = static_cast<int64_t>(b);
  if (auto result = isSigned ? compare(op, signedA, signedB) : compare(op, a, b)) return *result;
  if (op.is("||")) return truth(a != 0 || b != 0);
  if (op.is("&&")) return truth(a != 0 && b != 0);
  if (op.is("|")) return constant(a | b, type);
  if (op.is("^")) return constant(a ^ b, type);
  if (op.is("&")) return constant(a & b, type);
  if (op.is("+")) return constant(a + b, type);
  if (op.is("-")) return constant(a - b, type);
  if (op.is("*")) return constant(a * b, type);
  if (op.is("<<")) return constant(a << (b & 63), left.type);
  if (op.is(">>")) {
    return constant(
        left.type == Type::S64 ? static_cast<uint64_t>(signedA >> (b & 63)) : a >> (b & 63),
        left.type);
  }
  if (b == 0) throw DiagnosticError(op.location, "division by zero in a constant");
  if (op.is("%")) return constant(a % b, Type::S64);
  if (!isSigned) return constant(a / b, type);
  return constant(signedB == -1 ? 0 - a : static_cast<uint64_t>(signedA / signedB), type);
}

Operand parseConditional(Lexer& lexer, uint32_t depth);

Operand parseUnary(Lexer& lexer, uint32_t depth) {
  if (depth > limits::kNesting) {
    throw DiagnosticError(lexer.peek().location,
                          fmt::format("an expression nests more than {} deep", limits::kNesting));
  }
  if (!startsConstant(lexer)) lexer.failExpecting("a number");
  const Token token = lexer.next();
  if (token.is(Token::Kind::Number)) return parseNumber(token);
  if (token.is("WARP_SZ")) return constant(32, Type::S64);
  const bool isCast = token.is("(") && (lexer.peek().is(".s64") || lexer.peek().is(".u64"));
  if (token.is("(") && !isCast) {
    Operand value = parseConditional(lexer, depth + 1);
    lexer.expect(")");
    return value;
  }
  const Type cast = isCast && lexer.next().is(".s64") ? Type::S64 : Type::U64;
  if (isCast) lexer.expect(")");
  Operand value = parseUnary(lexer, depth + 1);
  if (token.is("+")) return value;
  if (ir::isFloat(value.type)) {
    if (!token.is("-")) throw DiagnosticError(token.location, "this operator needs an integer");
    return constant(value.value ^ uint64_t{1} << (ir::widthOf(value.type) - 1), value.type);
  }
  if (token.is("-")) return constant(0 - value.value, value.type);
  if (token.is("!")) return truth(value.value == 0);
  return constant(isCast ? value.value : ~value.value, cast);
}

Operand parseBinary(Lexer& lexer, int lowest, uint32_t depth) {
  Operand left = parseUnary(lexer, depth);
  while (lexer.peek().is(Token::Kind::Punctuation) && precedenceOf(lexer.peek()) >= lowest) {
    const Token op = lexer.next();
    left = apply(op, left, parseBinary(lexer, precedenceOf(op) + 1, depth + 1));
  }
  return left;
}

Operand parseConditional(Lexer& lexer, uint32_t depth) {
  Operand condition = parseBinary(lexer, 1, depth);
  if (!lexer.accept("?")) return condition;
  const Operand ifTrue = parseConditional(lexer, depth + 1);
  lexer.expect(":");
  const Operand ifFalse = parseConditional(lexer, depth + 1);
  return condition.value != 0 ? ifTrue : ifFalse;
}

uint64_t requireInteger(const Operand& value, Location location) {
  if (ir::isFloat(value.type)) throw DiagnosticError(location, "expected an integer");
  return value.value;
}

}  // namespace

bool startsConstant(const Lexer& lexer) {
  const Token& token = lexer.peek();
  return token.is(Token::Kind::Number) || token.is("WARP_SZ") || token.is("-") || token.is("+") ||
         token.is("~") || token.is("!") || token.is("(");
}

Operand parseConstant(Lexer& lexer) { return parseConditional(lexer, 0); }

uint64_t parseInteger(Lexer& lexer) {
  const Location location = lexer.peek().location;
  return requireInteger(parseConstant(lexer), location);
}

uint64_t parseIntegerLiteral(Lexer& lexer) {
  const Token token = lexer.expect(Token::Kind::Number, "an integer");
  return requireInteger(parseNumber(token), token.location);
}

uint64_t parseDisplacement(Lexer& lexer) {
  return lexer.peek().is("+") || lexer.peek().is("-") ? parseInteger(lexer) : 0;
}

}  // namespace ptxvk::parser
