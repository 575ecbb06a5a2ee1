#include "tools/compare/source_text.h"

#include "translator/ptx/ir/module.h"
#include "translator/ptx/parser/lexer.h"

namespace ptxvk::compare {

using parser::Lexer;
using parser::Token;

std::string statementAt(std::string_view text, Location location) {
  std::string statement;
  for (const char c :
       text.substr(location.offset, text.find(';', location.offset) - location.offset)) {
    const bool isBlank = static_cast<unsigned char>(c) <= ' ';
    if (!isBlank || !statement.ends_with(' ')) statement += isBlank ? ' ' : c;
  }
  return statement + ';';
}

std::string_view textOf(std::string_view text, const ir::Function& function) {
  const size_t start = text.rfind('\n', function.location.offset) + 1;
  Lexer lexer(text.substr(function.location.offset));
  for (size_t depth = 0; !lexer.peek().is(Token::Kind::End); lexer.next()) {
    if (lexer.peek().is("{")) ++depth;
    if (lexer.peek().is("}") && --depth == 0) break;
  }
  return text.substr(
      start, text.find('\n', function.location.offset + lexer.peek().location.offset) - start);
}

std::string cudaLineAt(std::string_view text, Location function, Location location) {
  std::string_view file;
  std::string_view line;
  for (Lexer lexer(text.substr(function.offset, location.offset - function.offset));
       !lexer.peek().is(Token::Kind::End);) {
    if (!lexer.next().is(".loc")) continue;
    file = lexer.next().text;
    line = lexer.next().text;
  }
  for (Lexer lexer(text); !line.empty() && !lexer.peek().is(Token::Kind::End);) {
    if (!lexer.next().is(".file") || !lexer.accept(file) || !lexer.peek().is(Token::Kind::String))
      continue;
    const std::string_view quoted = lexer.peek().text;
    return std::string(quoted.substr(1, quoted.size() - 2)) + ':' + std::string(line);
  }
  return "";
}

}  // namespace ptxvk::compare
