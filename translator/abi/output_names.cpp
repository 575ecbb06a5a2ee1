#include "translator/abi/output_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <utility>

#include "translator/glsl/identifiers.h"

namespace ptxvk {
namespace {

constexpr size_t kLongestStem = 200;

/// Unlike std::hash, this is the same in every standard library.
std::string stableHashOf(const std::string& text) {
  std::array<uint32_t, 2> hash{};
  std::seed_seq(text.begin(), text.end()).generate(hash.begin(), hash.end());
  return fmt::format("{:08x}{:08x}", hash[0], hash[1]);
}

/// Any byte that cannot be part of an identifier becomes its number.
std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name) {
    text += glsl::isIdentifierPart(c) ? std::string(1, c)
                                      : fmt::format("_{:02x}", static_cast<unsigned char>(c));
  }
  return text;
}

}  // namespace

std::string fileStemFor(const std::string& kernel) {
  if (kernel.size() <= kLongestStem) return kernel;
  // No PTX name has a '-'.
  const std::string suffix = '-' + stableHashOf(kernel);
  return kernel.substr(0, kLongestStem - suffix.size()) + suffix;
}

std::vector<std::string> cSymbolsFor(std::span<const KernelInModule> kernels) {
  std::vector<std::string> symbols;
  for (const auto& [module, kernel] : kernels)
    symbols.push_back(fmt::format("ptx_{}_{}", escaped(module), escaped(kernel)));
  // A symbol with its hash may in turn be that of a third kernel.
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    std::map<std::string, size_t> uses;
    for (const std::string& symbol : symbols) ++uses[symbol];
    for (size_t i = 0; i < symbols.size(); ++i) {
      if (uses[symbols[i]] == 1) continue;
      symbols[i] += '_' + stableHashOf(kernels[i].module + '/' + kernels[i].kernel + symbols[i]);
      hasChanged = true;
    }
  }
  return symbols;
}

std::string_view whyUnfitAsName(std::string_view name) {
  if (name.empty() || name[0] <= '9' || !std::ranges::all_of(name, glsl::isIdentifierPart))
    return "is no C identifier; use letters, digits and '_', and start with a letter";
  if (name.size() > kLongestStem) return "is longer than 200 characters";
  if (name == "ptxvk" || name.starts_with("ptxvk_")) return "starts as ptxvk's own names do";
  return "";
}

}  // namespace ptxvk
