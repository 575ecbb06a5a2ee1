#pragma once

#include "translator/limits.h"
#include "translator/ptx/ir/module.h"
#include "translator/ptx/parser/lexer.h"
#include "translator/ptx/parser/scopes.h"

namespace ptxvk::parser {

/// What the parts of the parser share.
struct Context {
  explicit Context(std::string_view text) : lexer(text) {
    module.lines = std::make_shared<ir::LineTable>();
  }

  /// Records an error against the function being parsed, or else the module.
  void report(const Diagnostic& diagnostic) {
    (inFunction ? function.errors : module.errors).push_back(diagnostic);
    ++errorCount;
  }

  /// What a name that this unit declares at its top level stands for already, if anything.
  const ir::Operand* findEarlier(const Token& name, ir::Linkage linkage) {
    if (const ir::Operand* own = scopes.findInModule(name.text)) return own;
    const auto linked = linkedNames.find(name.text);
    if (linkage == ir::Linkage::Internal || linked == linkedNames.end()) return nullptr;
    scopes.declareInModule(name, linked->second);
    return &linked->second;
  }

  /// Once this holds, the rest of the text is not read.
  [[nodiscard]] bool mustStop() const {
    return errorCount >= limits::kErrors || statementCount > limits::kStatements;
  }
  [[nodiscard]] Diagnostic whyStopped() const {
    const std::string cause = errorCount >= limits::kErrors
                                  ? "too many errors"
                                  : "the module has more than the limit of " +
                                        std::to_string(limits::kStatements) + " statements";
    return {lexer.peek().location, cause + "; the rest was not read"};
  }

  Lexer lexer;
  Scopes scopes;
  /// By their text.
  std::unordered_map<std::string_view, ir::Mnemonic> mnemonics;
  /// What the units so far have not kept to themselves.
  std::unordered_map<std::string_view, ir::Operand> linkedNames;
  /// The count of the units before this one.
  uint32_t unit = 0;
  std::optional<ir::VariableId> reservedShared;
  ir::Module module;
  /// Joins the module once it is complete.
  ir::Function function;
  bool inFunction = false;
  uint32_t errorCount = 0;
  uint64_t statementCount = 0;
  uint64_t initializedBytes = 0;
};

}  // namespace ptxvk::parser
