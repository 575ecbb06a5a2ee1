#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

#include "translator/target/target.h"

namespace ptxvk::glsl {

using IdentifierSet = std::unordered_set<std::string_view>;
/// Text that stands in for a part of the library, by the name that it declares.
using Replacements = std::map<std::string_view, std::string>;

/// The parts of the support library in `shaders/` that declare some names, each after those that
/// it needs. Adds the names, and the identifiers in those parts, to `used`, which views
/// `replacements`.
std::string supportFor(const std::set<std::string_view>& names, const Target& target,
                       const Replacements& replacements, IdentifierSet& used);

}  // namespace ptxvk::glsl
