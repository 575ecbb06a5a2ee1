#pragma once

#include <functional>
#include <optional>
#include <string>

#include "translator/abi/manifest.h"
#include "translator/diagnostic.h"

namespace ptxvk {

namespace ir {
struct Module;
}

namespace shader {
struct Module;
}

/// Sees the shader IR once it is built, as `build`, and after each pass, by the pass's name.
using PassObserver = std::function<void(std::string_view, const shader::Module&)>;

struct TranslatedKernel {
  std::string glsl;
  Manifest manifest;
  /// If known, the offsets of the only parameters that its global addresses stem from.
  std::optional<std::vector<uint32_t>> pointerParameters{};
};

/// Translates the kernel that is function `kernel` of a parsed module. Returns nothing, and says
/// why in `diagnostics`, if it cannot be translated. Threads may share the module.
std::optional<TranslatedKernel> translateKernel(const ir::Module& module, uint32_t kernel,
                                                const Target& target,
                                                const TranslationOptions& options,
                                                Diagnostics& diagnostics,
                                                const PassObserver& observe = {});

/// Prints a 32-bit module as 64-bit PTX that addresses a pool. Variables that must live in the
/// pool start at offset `variablesAt`. A kernel that is refused is left out, and
/// nothing is returned if none is left.
std::optional<std::string> widen(ir::Module module, uint32_t variablesAt, Diagnostics& diagnostics);

}  // namespace ptxvk
