#pragma once

#include "translator/abi/manifest.h"
#include "translator/glsl/library.h"
#include "translator/ptx/analysis/handle_origins.h"

namespace ptxvk::glsl {

class Thread;

/// Gives each texture and surface descriptors of its own. An access first says which one it means
/// in `ptxBound`, a constant to the driver once it has inlined the support functions.
class FixedBindings {
 public:
  explicit FixedBindings(const ir::Module& module) : module_(module), origins_(module) {}

  /// Comes before an access that may use descriptors of those kinds. Refuses a handle that does
  /// not trace back to a variable or a parameter.
  void select(Thread& thread, const ir::Operand& handle, uint32_t dimensions,
              std::initializer_list<ImageBinding> kinds);

  [[nodiscard]] std::vector<Manifest::Binding> bindings() const;
  /// What takes the place of the support functions that index descriptor arrays.
  [[nodiscard]] Replacements supportFunctions(const Target& target) const;

 private:
  struct Descriptor {
    /// The value of `ptxBound`.
    size_t resource;
    analysis::HandleOrigin origin;
    ImageBinding kind;
    uint32_t dimensions;

    bool operator==(const Descriptor&) const = default;
  };

  const ir::Module& module_;
  analysis::HandleOrigins origins_;
  std::map<analysis::HandleOrigin, size_t> resources_;
  /// By binding number.
  std::vector<Descriptor> descriptors_;
};

}  // namespace ptxvk::glsl
