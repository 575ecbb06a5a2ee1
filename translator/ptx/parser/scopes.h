#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "translator/ptx/ir/module.h"
#include "translator/ptx/parser/lexer.h"

namespace ptxvk::parser {

struct RegisterType {
  ir::Type element = ir::Type::None;
  /// More than 1 for a vector, which becomes that many scalar registers.
  uint32_t length = 1;
};

/// The names in sight: the module's, then those of a function and its nested braces.
class Scopes {
 public:
  Scopes() { open(); }

  void open() { scopes_.emplace_back(); }
  void close() { scopes_.pop_back(); }
  [[nodiscard]] size_t depth() const { return scopes_.size(); }
  void startUnit() { scopes_.assign(1, {}); }
  void closeDownToModule() { scopes_.resize(1); }

  /// Throws if the innermost scope has the name already.
  void declare(const Token& name, ir::Operand meaning);
  void declareInModule(const Token& name, ir::Operand meaning);
  ir::Operand declareRegister(const Token& name, RegisterType type, ir::Function& function);
  /// `%r<100>`. Each register is created when first used.
  void declareRegisters(const Token& prefix, uint64_t count, RegisterType type);

  /// A register, a list of them for a vector, a variable or a function.
  std::optional<ir::Operand> find(std::string_view name, ir::Function& function);
  [[nodiscard]] const ir::Operand* findInModule(std::string_view name) const;

 private:
  struct Range {
    uint64_t count;
    RegisterType type;
  };
  struct Scope {
    std::unordered_map<std::string_view, ir::Operand> names;
    std::unordered_map<std::string_view, Range> ranges;
  };

  static const Range* rangeHolding(const Scope& scope, std::string_view name);

  std::vector<Scope> scopes_;
};

}  // namespace ptxvk::parser
