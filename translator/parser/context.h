#pragma once

#include "translator/ir/module.h"
#include "translator/parser/lexer.h"
#include "translator/parser/scopes.h"

namespace ptxvk::parser {

/// What the parts of the parser share.
struct Context {
  explicit Context(std::string_view text) : lexer(text) {}

  /// Records an error against the function being parsed, or else the module.
  void report(const Diagnostic& diagnostic) {
    (inFunction ? function.errors : module.errors).push_back(diagnostic);
    ++errorCount;
  }

  Lexer lexer;
  Scopes scopes;
  /// By their text.
  std::unordered_map<std::string_view, ir::Mnemonic> mnemonics;
  ir::Module module;
  /// Joins the module once it is complete.
  ir::Function function;
  bool inFunction = false;
  uint32_t errorCount = 0;
};

}  // namespace ptxvk::parser
