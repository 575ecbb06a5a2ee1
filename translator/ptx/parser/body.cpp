#include "translator/ptx/parser/body.h"

#include <fmt/format.h>

#include "translator/limits.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/parser/declarations.h"
#include "translator/ptx/parser/instructions.h"

namespace ptxvk::parser {
namespace {

using ir::BlockId;
using ir::Terminator;

class BodyParser {
 public:
  explicit BodyParser(Context& context)
      : context_(context), lexer_(context.lexer), function_(context.function) {}

  void run() {
    lexer_.expect("{");
    function_.addBlock();
    openScope();
    while (scope_ != kNoScope && !context_.mustStop()) {
      ++context_.statementCount;
      if (lexer_.peek().is(Token::Kind::End)) lexer_.failExpecting("'}'");
      if (lexer_.accept("}")) {
        context_.scopes.close();
        scope_ = labelScopes_[scope_].parent;
      } else if (lexer_.peek().is("{")) {
        openNestedScope();
      } else {
        parseStatementOrReport();
      }
    }
    if (scope_ != kNoScope) return context_.report(context_.whyStopped());
    resolveBranches();
    if (function_.registers.size() > limits::kRegisters)
      context_.report(limits::tooManyRegisters(function_.location));
    if (function_.errors.empty()) ir::removeUnreachableBlocks(function_);
  }

 private:
  static constexpr size_t kNoScope = SIZE_MAX;

  /// Labels may be used before they are defined, so their scopes outlive the parse.
  struct LabelScope {
    size_t parent = kNoScope;
    std::unordered_map<std::string_view, BlockId> blocks{};
    std::unordered_map<std::string_view, std::vector<Token>> tables{};
  };
  struct PendingBranch {
    BlockId block;
    size_t scope;
    Token target;
  };

  void openScope() {
    context_.scopes.open();
    labelScopes_.push_back({scope_});
    scope_ = labelScopes_.size() - 1;
  }

  void openNestedScope() {
    if (context_.scopes.depth() < limits::kNesting) {
      lexer_.next();
      return openScope();
    }
    context_.report(
        {lexer_.peek().location, fmt::format("scopes nest more than {} deep", limits::kNesting)});
    lexer_.skipStatement();
  }

  void parseStatementOrReport() {
    const Lexer start = lexer_;
    try {
      parseStatement();
    } catch (const DiagnosticError& error) {
      context_.report(error.diagnostic());
      lexer_ = start;
      lexer_.skipStatement();
    }
  }

  void parseStatement() {
    if (lexer_.accept(";") || parseAnnotation(context_)) return;
    if (lexer_.peek().is(Token::Kind::Directive)) return parseLocalDeclaration();
    if (lexer_.peek().is(Token::Kind::Identifier) && lexer_.peekSecond().is(":"))
      return parseLabel();
    const std::optional<ir::Operand> guard = parseGuard(context_);
    const Token name = lexer_.peek();
    if (name.is("bra") || name.is("brx") || name.is("ret") || name.is("exit")) {
      return parseTerminator(guard);
    }
    if (name.is("trap")) {
      return terminateIf(guard, [&] {
        parseInstruction(context_, std::nullopt, function_.blocks.back().instructions);
        return Terminator{.kind = Terminator::Kind::Exit, .location = name.location};
      });
    }
    parseInstruction(context_, guard, function_.blocks.back().instructions);
  }

  void parseLocalDeclaration() {
    const ir::Linkage linkage = parseLinkage(lexer_);
    for (const ir::VariableId id : parseDeclaration(context_, linkage)) {
      // PTX 1.3 declares a kernel's parameters in its body.
      if (function_.isKernel && context_.module.version < 20 &&
          context_.module.variables[id].space == ir::Space::Param) {
        function_.parameters.push_back(ir::Operand::variable(id));
      } else {
        function_.variables.push_back(id);
      }
    }
  }

  void parseLabel() {
    const Token name = lexer_.next();
    lexer_.next();
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      return lexer_.skipStatement();
    }
    if (lexer_.accept(".branchtargets")) {
      std::vector<Token>& targets = labelScopes_[scope_].tables[name.text];
      do {
        targets.push_back(lexer_.expect(Token::Kind::Identifier, "a label"));
      } while (lexer_.accept(","));
      return lexer_.expect(";");
    }
    if (current() == 0 || !function_.blocks.back().instructions.empty()) {
      function_.blocks.back().terminator = Terminator::jump(current() + 1);
      function_.addBlock();
    }
    if (!labelScopes_[scope_].blocks.emplace(name.text, current()).second) {
      context_.report({name.location, fmt::format("the label '{}' is defined twice", name.text)});
    }
    function_.blocks.back().label = name.text;
  }

  void parseTerminator(const std::optional<ir::Operand>& guard) {
    const Token name = lexer_.next();
    if (name.is("brx")) lexer_.expect(".idx");
    lexer_.accept(".uni");
    Terminator terminator{.location = name.location};
    Token target;
    if (name.is("brx")) {
      terminator.kind = Terminator::Kind::Table;
      terminator.selector = parseIndex(context_);
      lexer_.expect(",");
      target = lexer_.expect(Token::Kind::Identifier, "the label of a .branchtargets list");
    } else if (name.is("bra")) {
      terminator.kind = Terminator::Kind::Jump;
      terminator.targets = {0};
      target = lexer_.expect(Token::Kind::Identifier, "a label");
    } else if (name.is("exit")) {
      terminator.kind = Terminator::Kind::Exit;
    }
    lexer_.expect(";");

    const bool isBranch = name.is("bra") && guard;
    if (isBranch) {
      terminator = Terminator::branch(*guard, 0, current() + 1);
      terminator.location = name.location;
    }
    terminateIf(isBranch ? std::nullopt : guard, [&] {
      if (!target.is(Token::Kind::End)) pending_.push_back({current(), scope_, target});
      return terminator;
    });
  }

  /// Ends a block with what `make` returns. Under a guard, that is a block of its own.
  template <typename Make>
  void terminateIf(const std::optional<ir::Operand>& guard, Make make) {
    if (guard) {
      function_.blocks.back().terminator = Terminator::branch(*guard, current() + 1, current() + 2);
      function_.addBlock();
    }
    function_.blocks.back().terminator = make();
    function_.addBlock();
  }

  [[nodiscard]] BlockId current() const {
    return static_cast<BlockId>(function_.blocks.size() - 1);
  }

  template <typename Map>
  const typename Map::mapped_type* findLabel(const Token& name, size_t scope,
                                             Map LabelScope::*map) {
    for (; scope != kNoScope; scope = labelScopes_[scope].parent) {
      const Map& labels = labelScopes_[scope].*map;
      if (const auto found = labels.find(name.text); found != labels.end()) return &found->second;
    }
    context_.report({name.location, fmt::format("the label '{}' is not defined", name.text)});
    return nullptr;
  }

  void resolveBranches() {
    for (const auto& [block, scope, target] : pending_) {
      Terminator& terminator = function_.blocks[block].terminator;
      if (terminator.kind != Terminator::Kind::Table) {
        if (const BlockId* id = findLabel(target, scope, &LabelScope::blocks)) {
          terminator.targets[0] = *id;
        }
      } else if (const auto* table = findLabel(target, scope, &LabelScope::tables)) {
        context_.statementCount += table->size();
        if (context_.mustStop()) return context_.report(context_.whyStopped());
        for (const Token& label : *table) {
          if (const BlockId* id = findLabel(label, scope, &LabelScope::blocks)) {
            terminator.targets.push_back(*id);
          }
        }
      }
    }
  }

  Context& context_;
  Lexer& lexer_;
  ir::Function& function_;
  std::vector<LabelScope> labelScopes_;
  size_t scope_ = kNoScope;
  std::vector<PendingBranch> pending_;
};

}  // namespace

void parseBody(Context& context) { BodyParser(context).run(); }

}  // namespace ptxvk::parser
