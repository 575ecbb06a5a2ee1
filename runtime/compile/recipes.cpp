#include "runtime/compile/recipes.h"

#include <nlohmann/json.hpp>

namespace ptxvk::runtime {
namespace {

using Json = nlohmann::json;

/// It stops compiling when an option is added, which a list of members would not.
auto membersOf(TranslationOptions& options) {
  auto& [math, stackBytes, splitsGrid, spillsShared, reachesPinned, reachesManyPools,
         pushesSharedSize, fixesBindings, hasFullTextures, suitsAnyBlockWidth, watched] = options;
  return std::tie(math, stackBytes, splitsGrid, spillsShared, reachesPinned, reachesManyPools,
                  pushesSharedSize, fixesBindings, hasFullTextures, suitsAnyBlockWidth, watched);
}

Json jsonOf(TranslationOptions options) {
  return std::apply([](const auto&... members) { return Json::array({members...}); },
                    membersOf(options));
}

}  // namespace

std::string spell(const TranslationOptions& options) { return jsonOf(options).dump(); }

std::string serialize(const std::vector<Recipe>& recipes) {
  Json list = Json::array();
  for (const auto& [block, sharedBytes, options, kernel] : recipes)
    list.push_back(Json::array({block, sharedBytes, jsonOf(options), kernel}));
  return list.dump();
}

std::vector<Recipe> recipesIn(std::string_view entry) {
  std::vector<Recipe> recipes;
  for (const Json& item : Json::parse(entry)) {
    Recipe& recipe = recipes.emplace_back(Recipe{item[0], item[1], {}, item[3]});
    size_t next = 0;
    std::apply([&](auto&... members) { (item[2][next++].get_to(members), ...); },
               membersOf(recipe.options));
  }
  return recipes;
}

}  // namespace ptxvk::runtime
