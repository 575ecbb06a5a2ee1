#pragma once

#include "translator/shader/ir/positions.h"

namespace ptxvk::glsl {

/// Decides which of a function's values are written where they are used, and where each variable is
/// declared.
class Layout {
 public:
  explicit Layout(const shader::Function& function);

  enum class Form : uint8_t {
    Statement,  ///< It is a statement of its own, which names any value that it gives.
    Inline,     ///< It is part of the expression of each user.
    Assigned,   ///< Its first user sets a variable, and the others read that.
  };

  [[nodiscard]] Form formOf(shader::ValueId id) const { return values_[indexOf(id)].form; }
  [[nodiscard]] bool isUsed(shader::ValueId id) const { return values_[indexOf(id)].useCount != 0; }
  /// The `Set` of a value that is `Assigned`.
  [[nodiscard]] shader::ValueId assignmentOf(shader::ValueId id) const {
    return values_[indexOf(id)].firstUser;
  }

  /// The variables that are declared just before an instruction.
  [[nodiscard]] const std::vector<uint32_t>& declaredAt(shader::ValueId id) const;
  /// Whether a variable must be declared `precise`.
  [[nodiscard]] bool isPrecise(uint64_t variable) const { return isPrecise_[variable]; }
  /// Whether all the names in a value's expression are declared outside a loop.
  [[nodiscard]] bool isVisibleOutside(shader::ValueId id, shader::ValueId loop) const;

 private:
  struct ValueInfo {
    Form form = Form::Statement;
    /// Its expression may be inlined; has no call or load; has about this many terms.
    bool mayInline = false;
    bool isCheap = true;
    uint32_t size = 1;
    uint32_t useCount = 0;
    /// The positions of the first and last statement that evaluate a use.
    uint32_t firstUse = UINT32_MAX;
    uint32_t lastUse = 0;
    shader::ValueId firstUser = shader::kNoValue;
  };

  void measure(shader::ValueId id);
  void place(shader::ValueId id);
  [[nodiscard]] bool isAlias(shader::ValueId id) const;
  [[nodiscard]] bool staysValid(shader::ValueId id, uint32_t until) const;
  void placeDeclarations();

  const shader::Function& function_;
  const shader::Positions positions_;
  std::vector<ValueInfo> values_;
  /// The positions of all effects, and of those and all reads of memory.
  std::vector<uint32_t> effects_, accesses_;
  std::vector<bool> isPrecise_;
  /// For each variable, the instruction that it is declared before, and the reverse.
  std::vector<shader::ValueId> anchors_;
  std::unordered_map<shader::ValueId, std::vector<uint32_t>> declarations_;
};

}  // namespace ptxvk::glsl
