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

}  // namespace ptxvk::compare
