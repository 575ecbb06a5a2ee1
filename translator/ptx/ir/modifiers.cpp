#include "translator/ptx/ir/modifiers.h"

#include <algorithm>
#include <cassert>
#include <unordered_map>

namespace ptxvk::ir {
namespace {

constexpr std::string_view kNames[] = {
#define PTXVK_SPELLING(name, spelling) spelling,
    PTXVK_MODIFIERS(PTXVK_SPELLING)
#undef PTXVK_SPELLING
};

constexpr std::string_view kCacheHints[] = {"L1::evict_normal", "L1::evict_unchanged",
                                            "L1::evict_first",  "L1::evict_last",
                                            "L1::no_allocate",  "L2::evict_normal",
                                            "L2::evict_first",  "L2::evict_last",
                                            "L2::64B",          "L2::128B",
                                            "L2::256B",         "L2::evict_unchanged"};

}  // namespace

std::string_view nameOf(Modifier modifier) { return kNames[static_cast<size_t>(modifier)]; }

std::optional<Modifier> modifierNamed(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Modifier> map{{"shared::cta", Modifier::Shared},
                                                       {"param::entry", Modifier::Param},
                                                       {"param::func", Modifier::Param}};
    for (size_t i = 0; i < std::size(kNames); ++i) map.emplace(kNames[i], static_cast<Modifier>(i));
    return map;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

bool isCacheHint(std::string_view name) {
  return std::ranges::find(kCacheHints, name) != std::end(kCacheHints);
}

Modifier modifierOf(Space space) {
  switch (space) {
    case Space::Const: return Modifier::Const;
    case Space::Shared: return Modifier::Shared;
    case Space::Local: return Modifier::Local;
    case Space::Param: return Modifier::Param;
    default: assert(space == Space::Global); return Modifier::Global;
  }
}

Space spaceOf(const ModifierSet& modifiers) {
  for (const Space space :
       {Space::Global, Space::Const, Space::Shared, Space::Local, Space::Param}) {
    if (modifiers.has(modifierOf(space))) return space;
  }
  return Space::Generic;
}

std::string_view nameOf(Space space) {
  return space == Space::Generic ? "generic" : nameOf(modifierOf(space));
}

}  // namespace ptxvk::ir
