#include "tools/cli/targets.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "runtime/core/error.h"
#include "runtime/files/files.h"
#include "translator/target/target_json.h"

namespace ptxvk::cli {

Target targetNamed(const std::string& name) {
  if (const std::optional<Target> profile = profileNamed(name)) return *profile;
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored)) {
    throw runtime::InputError(fmt::format("the target '{}' is neither a file nor one of {}", name,
                                          fmt::join(profileNames(), ", ")));
  }
  const std::string text = runtime::readUtf8(name);
  try {
    const auto json = nlohmann::ordered_json::parse(text);
    if (!json.contains("devices")) return targetFromJson(json);
    return targetFromJson(json["devices"].at(json.value("default", size_t{0})));
  } catch (const std::exception& error) {
    throw runtime::InputError(
        fmt::format("{} is not what 'ptxvk devices --json' writes: {}", name, error.what()));
  }
}

}  // namespace ptxvk::cli
