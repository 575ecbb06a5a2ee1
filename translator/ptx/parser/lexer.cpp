#include "translator/ptx/parser/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ptxvk::parser {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool isInLine(char c) { return c != '\n' && c != '\r'; }

bool isWordPart(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table{};
    for (char part = '$'; part <= 'z'; ++part)
      table[part] = isLetter(part) || isDigit(part) || part == '_' || part == '$';
    return table;
  }();
  return kTable[static_cast<unsigned char>(c)];
}

}  // namespace

template <typename Test>
void Lexer::skipWhile(Test belongs) {
  size_t end = position_;
  while (end < text_.size() && belongs(text_[end])) ++end;
  position_ = end;
}

Lexer::Lexer(std::string_view text) : text_(text) {
  // Editors add a byte order mark, and PTX cut out of a binary ends in NULs.
  if (text_.starts_with("\xEF\xBB\xBF")) position_ = 3;
  while (text_.ends_with('\0') || (!text_.empty() && isSpace(text_.back()))) text_.remove_suffix(1);
  scan();
}

Token Lexer::peekSecond() const {
  Lexer ahead = *this;
  ahead.scan();
  return ahead.token_;
}

Token Lexer::next() {
  const Token current = token_;
  scan();
  return current;
}

std::string_view Lexer::peekDotted() const {
  size_t end = position_;
  while (end < text_.size() && (isWordPart(text_[end]) || text_[end] == '.')) ++end;
  return text_.substr(token_.location.offset, end - token_.location.offset);
}

void Lexer::skipDotted(std::string_view word) {
  position_ = token_.location.offset + word.size();
  scan();
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) failExpecting(fmt::format("'{}'", text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!token_.is(kind)) failExpecting(what);
  return next();
}

void Lexer::failExpecting(std::string_view what) const {
  constexpr size_t kLongestQuote = 40;
  std::string found = fmt::format("'{}'", token_.text.substr(0, kLongestQuote));
  if (token_.is(Token::Kind::End)) found = "the end of the file, which may be cut short";
  if (token_.is("/*")) found = "a comment that never ends";
  throw DiagnosticError(token_.location, fmt::format("expected {}, found {}", what, found));
}

void Lexer::skipRestOfLine() {
  position_ = previousEnd_;
  skipWhile(isInLine);
  scan();
}

void Lexer::skipStatement() {
  // Braces after these hold operands or values; any others are a body, which ends the statement.
  bool isOperand = false;
  bool isBody = false;
  for (size_t depth = 0; !token_.is(Token::Kind::End);) {
    if (token_.is("}") && depth == 0) return;
    const Token token = next();
    if (token.is("{") && depth++ == 0) isBody = !isOperand;
    if (token.is("}") && --depth == 0 && isBody) return;
    if (token.is(";") && depth == 0) return;
    isOperand = token.is(",") || token.is("=") || token.is(Token::Kind::Directive);
  }
}

void Lexer::skipBlank() {
  while (true) {
    skipWhile(isSpace);
    if (at(0) != '/' && at(0) != '#' && at(0) != '@') return;
    const std::string_view rest = text_.substr(position_);
    const bool isLineMarker =
        rest.starts_with("#line") || (rest.starts_with("# ") && isDigit(at(2)));
    if (rest.starts_with("//") || rest.starts_with("@@DWARF") || isLineMarker) {
      skipWhile(isInLine);
      continue;
    }
    const size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
    if (end == std::string_view::npos) return;
    position_ += end + 2;
  }
}

void Lexer::scan() {
  previousEnd_ = position_;
  skipBlank();
  const size_t start = position_;
  token_.kind = scanToken();
  token_.text = text_.substr(start, position_ - start);
  token_.location = {static_cast<uint32_t>(start)};
  if (token_.is("/*")) position_ = text_.size();
}

Token::Kind Lexer::scanToken() {
  if (position_ >= text_.size()) return Token::Kind::End;
  const char first = at(0);
  if (isDigit(first) || (first == '.' && isDigit(at(1)) && at(2) != 'd')) {
    scanNumber();
    return Token::Kind::Number;
  }
  ++position_;
  if (isWordPart(first) || (first == '%' && isWordPart(at(0)))) {
    skipWhile(isWordPart);
    return Token::Kind::Identifier;
  }
  if (first == '.' && isWordPart(at(0))) {
    skipWhile(isWordPart);
    while (at(0) == ':' && at(1) == ':') {
      position_ += 2;
      skipWhile(isWordPart);
    }
    return Token::Kind::Directive;
  }
  if (first == '"') {
    // No escapes: old compilers wrote Windows paths as they were.
    skipWhile([](char c) { return c != '"' && isInLine(c); });
    if (at(0) != '"') return Token::Kind::Invalid;
    ++position_;
    return Token::Kind::String;
  }
  if (first == ',' || first == ';') return Token::Kind::Punctuation;
  constexpr std::string_view kPairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "/*"};
  if (std::ranges::count(kPairs, text_.substr(position_ - 1, 2)) != 0) ++position_;
  return first > ' ' && first <= '~' ? Token::Kind::Punctuation : Token::Kind::Invalid;
}

void Lexer::scanNumber() {
  const bool isDecimal = at(0) != '0' || !isLetter(at(1)) || at(1) == 'e' || at(1) == 'E';
  while (isWordPart(at(0)) || at(0) == '.') {
    const bool isExponent = isDecimal && (at(0) == 'e' || at(0) == 'E');
    position_ += isExponent && (at(1) == '+' || at(1) == '-') ? 2 : 1;
  }
}

}  // namespace ptxvk::parser
