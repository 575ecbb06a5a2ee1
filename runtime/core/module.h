#pragma once

#include <map>

#include "runtime/core/kernel.h"

namespace ptxvk::runtime {

/// A program loaded into a context. It is parsed, and its variables take room in the pool, only
/// when something needs them.
class Module {
 public:
  Module(Context& context, Program program);

  [[nodiscard]] const Program& program() const { return pipelines_->program(); }
  [[nodiscard]] const std::shared_ptr<Pipelines>& pipelines() const { return pipelines_; }
  [[nodiscard]] uint32_t addressSize() const { return program().module().addressSize; }

  /// Translates it on first use. Throws `KernelError`, with the diagnostics, if it is refused.
  Kernel& kernel(std::string_view name);
  /// Whether that would return at once.
  [[nodiscard]] bool hasTranslated(std::string_view name) const;

  /// Compiles what earlier runs of a program have launched, and returns how many pipelines that is.
  size_t buildRemembered();

  /// The block of all its global and constant variables.
  Allocation& variables();
  /// From now on, that block is made where the host can reach it too.
  void pinVariables() { pinsVariables_ = true; }
  [[nodiscard]] bool pinsVariables() const { return pinsVariables_; }
  /// Gives every variable its initial value, and unbinds every reference.
  void resetVariables() { variables_.reset(); }
  /// The global or constant variable, or the texture or surface reference, of that name, or null.
  [[nodiscard]] const ir::Variable* findVariable(std::string_view name) const;
  /// The same, but throws `KernelError` if there is none.
  [[nodiscard]] const ir::Variable& variable(std::string_view name) const;
  /// Waits.
  Bytes readVariable(std::string_view name);
  /// Writes the start of a variable. The value of a reference is a 64-bit handle.
  void writeVariable(std::string_view name, std::span<const uint8_t> bytes);

 private:
  Context& context_;
  std::shared_ptr<Pipelines> pipelines_;
  bool pinsVariables_ = false;
  std::optional<Allocation> variables_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace ptxvk::runtime
