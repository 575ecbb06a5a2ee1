#include "runtime/core/environment.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "runtime/core/error.h"

namespace ptxvk::runtime {

std::string inEnvironment(const char* name) {
#ifdef _WIN32
  // Paths are made from UTF-8, and `getenv` would give the system's code page.
  const wchar_t* value = _wgetenv(std::filesystem::path(name).c_str());
  return value == nullptr ? "" : std::filesystem::path(value).string();
#else
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
#endif
}

std::optional<uint64_t> sizeInEnvironment(const char* name) {
  std::string text = inEnvironment(name);
  if (text.empty()) return std::nullopt;
  try {
    if (CLI::AsSizeValue(false)(text).empty()) return std::stoull(text);
  } catch (const CLI::ValidationError&) {
    // Its message does not name the variable.
  }
  throw InputError(
      fmt::format("{} is '{}', and must be a size such as 512MiB", name, inEnvironment(name)));
}

MathMode mathModeInEnvironment() {
  const std::string name = inEnvironment("PTXVK_MATH");
  if (name.empty()) return MathMode::Standard;
  if (const std::optional<MathMode> mode = mathModeNamed(name)) return *mode;
  throw InputError(fmt::format("PTXVK_MATH is '{}', and must be exact, standard or fast", name));
}

}  // namespace ptxvk::runtime
