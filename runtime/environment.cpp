#include "runtime/environment.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "runtime/error.h"

namespace ptxvk::runtime {

std::string inEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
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

}  // namespace ptxvk::runtime
