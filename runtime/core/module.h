#pragma once

#include <map>

#include "runtime/core/kernel.h"

namespace ptxvk::runtime {

/// A program that has been loaded into a context. It is not parsed, and its variables are not
/// allocated in the pool, until something needs them.
class Module {
 public:
  Module(Context& context, Program program);

  [[nodiscard]] const Program& program() const { return pipelines_->program(); }
  [[nodiscard]] const std::shared_ptr<Pipelines>& pipelines() const { return pipelines_; }
  [[nodiscard]] uint32_t addressSize() const { return program().module().addressSize; }

  /// Returns the kernel with that name, and translates it on first use. Throws `KernelError`, with
  /// the diagnostics, if it is refused.
  Kernel& kernel(std::string_view name);
  /// Whether the kernel is already translated, so that `kernel` would return at once.
  [[nodiscard]] bool hasTranslated(std::string_view name) const;

  /// Compiles the pipelines that earlier runs of the program have launched, and returns their
  /// number.
  size_t buildRemembered();

  /// The one allocation that holds all of the module's global and constant variables.
  Allocation& variables();
  /// Asks for the variables to be allocated in pinned memory, where the host can reach them too.
  void pinVariables() { pinsVariables_ = true; }
  [[nodiscard]] bool pinsVariables() const { return pinsVariables_; }
  /// Gives every variable its initial value, and unbinds every reference.
  void resetVariables() { variables_.reset(); }
  /// The global or constant variable, or the texture or surface reference, of that name, or null.
  [[nodiscard]] const ir::Variable* findVariable(std::string_view name) const;
  /// Like `findVariable`, but throws `KernelError` if there is no such variable.
  [[nodiscard]] const ir::Variable& variable(std::string_view name) const;
  /// Waits for all queued work, and returns the variable's bytes.
  Bytes readVariable(std::string_view name);
  /// Overwrites the first bytes of a variable. For a texture or surface reference, the value is a
  /// 64-bit handle.
  void writeVariable(std::string_view name, std::span<const uint8_t> bytes);

 private:
  Context& context_;
  std::shared_ptr<Pipelines> pipelines_;
  bool pinsVariables_ = false;
  std::optional<Allocation> variables_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace ptxvk::runtime
