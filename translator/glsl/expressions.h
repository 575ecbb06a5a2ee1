#pragma once

#include "translator/glsl/layout.h"
#include "translator/glsl/usage.h"

namespace ptxvk::glsl {

/// Writes a function's values as GLSL expressions, and gives its variables their names.
class ExpressionWriter {
 public:
  ExpressionWriter(const shader::Function& function, const Layout& layout, const Usage& usage,
                   std::string& text);

  /// GLSL's levels of precedence, the tightest first.
  enum class Level : uint8_t {
    Primary,
    Unary,
    Product,
    Sum,
    Shift,
    Comparison,
    Bitwise,
    Logical,
    Any
  };

  /// A use of the value, in parentheses if it binds more loosely than `loosest`.
  void use(shader::ValueId id, Level loosest = Level::Any);
  void useNegated(shader::ValueId condition);
  /// The operation itself, even if the value has a name.
  void define(shader::ValueId id);
  /// `x += 1` and the like, if that is what a `Set` does.
  bool writeCompoundAssignment(const shader::Instruction& set);

  const std::string& nameOfVariable(uint64_t variable);
  const std::string& nameOfParameter(uint64_t index);
  /// Of a value, or of one of a call's results.
  const std::string& nameOfValue(shader::ValueId id, uint64_t result = 0);

 private:
  [[nodiscard]] bool isSpelledOut(shader::ValueId id) const;
  [[nodiscard]] Level levelOf(shader::ValueId id) const;
  void writeLeaf(const shader::Instruction& leaf);
  void writeInfix(const shader::Instruction& instruction, shader::Op op);
  void writeCall(std::string_view function, const shader::Instruction& instruction);
  void writeReference(const shader::Instruction& reference);
  std::string claim(std::string_view wanted);

  const shader::Function& function_;
  const Layout& layout_;
  const Usage& usage_;
  std::string& text_;
  ir::UniqueNames names_;
  std::vector<std::string> variables_, parameters_;
  std::unordered_map<uint64_t, std::string> values_;
};

}  // namespace ptxvk::glsl
