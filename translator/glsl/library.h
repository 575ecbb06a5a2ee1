#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "translator/target/target.h"

namespace ptxvk::glsl {

using IdentifierSet = std::unordered_set<std::string_view>;
/// Text that stands in for a part of the library, by the name that it declares.
using Replacements = std::map<std::string_view, std::string>;

/// The parts of the support library in `shaders/` that `code` uses, each after those it needs.
/// Adds the identifiers of the code and of those parts to `used`, which views `code` and
/// `replacements`. Numbered
/// registers are left out.
std::string supportFor(std::string_view code, const Target& target,
                       const Replacements& replacements, IdentifierSet& used);

}  // namespace ptxvk::glsl
