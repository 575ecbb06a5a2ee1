#pragma once

#include "runtime/compile/program.h"

namespace ptxvk::python {

/// A parameter or a module's variable, as far as it decides how a Python value is converted.
struct Slot {
  std::string name;
  /// As PTX spells it, without the dot. It is empty for an array or a structure.
  std::string type;
  uint64_t size = 0;
  /// The type that the kernel first accesses through this pointer, or empty if none is known.
  std::string pointee{};
};

/// Throws `KernelError` if the kernel's text has errors, or it uses a texture or a surface.
std::vector<Slot> parametersOf(const runtime::Program& program, std::string_view kernel);

/// Finds a global or constant variable by its symbol or its C++ name. Throws `InputError`.
Slot variableCalled(const runtime::Program& program, std::string_view name);

/// The one symbol that a user means. Throws `InputError`, which says what `owner` has instead.
std::string symbolCalled(std::string_view name, const std::vector<std::string>& symbols,
                         std::string_view owner, std::string_view kind);

}  // namespace ptxvk::python
