#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "translator/glsl/code_writer.h"
#include "translator/glsl/shader.h"

namespace ptxvk::glsl {

/// The GLSL function being written.
class FunctionWriter {
 public:
  FunctionWriter(Shader& owner, ir::FunctionId id);

  Shader& shader;
  const ir::Function& function;
  const std::vector<Scalar>& storage;
  /// How many threads' registers it holds. Only a kernel holds more than one's.
  const uint32_t copies;
  CodeWriter out;

  CodeWriter::VariableId variableFor(ir::RegisterId id, uint32_t copy);
  /// One variable for each thread, with names that differ only in their suffix.
  std::vector<CodeWriter::VariableId> addVariables(const std::string& name, Scalar type);

 private:
  std::vector<std::vector<CodeWriter::VariableId>> variables_;
};

/// Reads and writes one instruction's operands, for one of the threads that an invocation carries.
class Thread {
 public:
  Thread(FunctionWriter& function, uint32_t carried, const ir::Instruction& current)
      : shader(function.shader),
        out(function.out),
        instruction(current),
        function_(function),
        copy_(carried) {}

  Shader& shader;
  CodeWriter& out;
  const ir::Instruction& instruction;

  [[nodiscard]] const ir::Operand& operand(size_t index) const {
    return instruction.operands[index];
  }
  [[nodiscard]] ir::FunctionId functionId() const {
    return static_cast<ir::FunctionId>(&function_.function - shader.module.functions.data());
  }
  [[nodiscard]] bool has(ir::Modifier modifier) const { return instruction.has(modifier); }
  [[nodiscard]] uint32_t width() const { return ir::widthOf(instruction.type()); }

  /// The GLSL type in which the target computes with a PTX type.
  [[nodiscard]] Scalar scalarFor(ir::Type type) const {
    return shader.emulates(type) ? Scalar::U64 : naturalScalar(type);
  }

  /// An operand's bits as `type`. A narrow one is sign-extended for a signed `type`.
  std::string read(const ir::Operand& source, Scalar type);
  /// Operand `index` in the GLSL type natural to its PTX type, and as unsigned bits.
  std::string value(size_t index) { return read(operand(index), scalarFor(operand(index).type)); }
  std::string bits(size_t index) { return read(operand(index), bitsScalar(operand(index).type)); }
  /// The type that copies an operand with the fewest casts.
  [[nodiscard]] Scalar cheapestScalar(const ir::Operand& operand) const;

  enum class Excess : uint8_t { MayBeSet, Clear };
  /// Stores a value of the operand's type in its register. `excess` is about the bits above a
  /// narrow type, which are cleared unless known to be clear.
  void write(const ir::Operand& result, Value value, Excess excess = Excess::MayBeSet);
  /// Writes the first operand, from an expression of its natural type or from its bits.
  void result(std::string text) {
    write(operand(0), {std::move(text), scalarFor(operand(0).type)});
  }
  void resultBits(std::string text, Excess excess = Excess::MayBeSet) {
    write(operand(0), {std::move(text), bitsScalar(operand(0).type)}, excess);
  }

  /// The value of a special register.
  [[nodiscard]] Value special(const ir::Operand& source) const;

  /// Makes later writes conditional without a branch, for code that all lanes must run.
  void maskWritesBy(std::string condition) { mask_ = std::move(condition); }

  /// Evaluates an expression once, for use in several places.
  std::string bind(const std::string& hint, const Value& value);

  /// Which of the invocation's threads this is, as a `uint` expression.
  [[nodiscard]] std::string carriedIndex() const;
  /// Its linear index in the block.
  [[nodiscard]] std::string threadIndex() const;

  [[noreturn]] void refuse(std::string_view why) const;
  void require(Feature feature) const;

 private:
  Value stored(const ir::Operand& source, Scalar wanted);

  FunctionWriter& function_;
  uint32_t copy_;
  std::string mask_;
};

}  // namespace ptxvk::glsl
