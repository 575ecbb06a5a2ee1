#include "runtime/capture/capture_settings.h"

#include <fmt/format.h>

#include <charconv>

#include "runtime/core/environment.h"
#include "runtime/core/error.h"

namespace ptxvk::runtime {

CaptureSettings CaptureSettings::fromEnvironment() {
  CaptureSettings settings{inEnvironment(kFolderVariable), inEnvironment(kKernelVariable)};
  const std::string range = inEnvironment(kLaunchesVariable);
  if (range.empty()) return settings;
  const char* end = range.data() + range.size();
  settings.first = 0;
  const char* rest = std::from_chars(range.data(), end, settings.first).ptr;
  if (rest == end) settings.last = settings.first;
  if (rest != end && *rest == '-') rest = std::from_chars(rest + 1, end, settings.last).ptr;
  if (rest == end && settings.first >= 1 && settings.first <= settings.last) return settings;
  throw InputError(
      fmt::format("the launches to capture are '{}', and must be as in 5, 5- or 5-80", range));
}

}  // namespace ptxvk::runtime
