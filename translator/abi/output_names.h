#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The names of a translated kernel's files, and of what its C header defines.
namespace ptxvk {

/// The kernel's symbol, shortened if a file system could not hold it.
std::string fileStemFor(const std::string& kernel);

struct KernelInModule {
  /// It may be any text.
  std::string module;
  std::string kernel;
};

/// A different C identifier for each of these different kernels: `ptx_<module>_<kernel>`, and a
/// hash after it wherever two would be the same. The order of the kernels does not matter.
std::vector<std::string> cSymbolsFor(std::span<const KernelInModule> kernels);

/// Why a user's name cannot serve as both a file's stem and a C symbol. Empty if it can.
std::string_view whyUnfitAsName(std::string_view name);

}  // namespace ptxvk
