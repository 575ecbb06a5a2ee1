#pragma once

#include <array>
#include <string>
#include <vector>

#include "translator/target/target.h"

namespace ptxvk::runtime {

/// All that sets one pipeline of a module apart from its others.
struct Recipe {
  std::array<uint32_t, 3> block{};
  /// The dynamic shared memory that it has room for.
  uint32_t sharedBytes = 0;
  TranslationOptions options;
  std::string kernel;

  auto operator<=>(const Recipe&) const = default;
};

/// A text that differs for any two sets of options.
std::string spell(const TranslationOptions& options);

/// For the cache, whose entries only the same build reads.
std::string serialize(const std::vector<Recipe>& recipes);
std::vector<Recipe> recipesIn(std::string_view entry);

}  // namespace ptxvk::runtime
