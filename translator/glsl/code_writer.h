#pragma once

#include <deque>
#include <string>
#include <vector>

#include "translator/glsl/value.h"
#include "translator/ptx/ir/unique_names.h"

namespace ptxvk::glsl {

/// Collects the indented body of one GLSL function. A variable is declared where it is first
/// assigned if all its uses are in sight of that, and otherwise at the top.
class CodeWriter {
 public:
  using VariableId = uint32_t;

  /// Makes a legal name unique within the function.
  std::string claimName(const std::string& name) { return names_.claim(name); }

  VariableId addVariable(std::string claimedName, Scalar type);
  /// The caller declares it, with `declarationOf`.
  void markAsParameter(VariableId id) { variables_[id].declared = Declared::AsParameter; }
  [[nodiscard]] std::string declarationOf(VariableId id) const;

  Value use(VariableId id);
  /// `precise` forbids the driver to reorder or fuse the arithmetic that leads to the value.
  void assign(VariableId id, const std::string& expression, bool precise = false);
  /// Declares and assigns a new variable, and returns its name.
  std::string temporary(const std::string& hint, std::string_view type,
                        const std::string& expression);

  void line(std::string text) { lines_.push_back({std::move(text), depth()}); }
  /// `head {`, and one level more.
  void open(const std::string& head);
  /// `} tail`
  void close(const std::string& tail = "");
  /// `} else {`
  void otherwise();

  [[nodiscard]] std::string finish() const;

 private:
  enum class Declared : uint8_t { NotYet, AtAssignment, AtTop, AsParameter };
  struct Variable {
    std::string name;
    Scalar type;
    Declared declared = Declared::NotYet;
    bool precise = false;
    /// Of the first assignment.
    size_t scope = 0;
  };
  struct Line {
    std::string text;
    size_t depth;
    /// The variable that it assigns first, if any.
    VariableId introduces = UINT32_MAX;
  };

  [[nodiscard]] size_t depth() const { return scopes_.size(); }
  void enterScope();
  void leaveScope();
  [[nodiscard]] std::string topDeclarations() const;

  ir::UniqueNames names_;
  std::deque<Variable> variables_;
  std::deque<Line> lines_;
  std::vector<size_t> scopes_{0};
  std::vector<bool> isOpen_{true};
};

}  // namespace ptxvk::glsl
