#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "runtime/capture/capture.h"
#include "runtime/capture/capture_settings.h"
#include "runtime/core/environment.h"
#include "runtime/core/error.h"
#include "tools/cli/commands.h"

namespace ptxvk::cli {
namespace {

std::string libraryFolder() {
  const std::filesystem::path libraries =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
  // Installed, they are kept from programs that have not asked for them.
  const bool isInstalled = std::filesystem::exists(libraries / "ptxvk");
  const std::filesystem::path folder = isInstalled ? libraries / "ptxvk/cuda" : libraries;
  if (!std::filesystem::exists(folder / "libcuda.so.1"))
    throw runtime::InputError(fmt::format("{} has no libcuda.so.1", folder.string()));
  if (folder.native().find_first_of(":;$") != std::string::npos) {
    throw runtime::InputError(
        fmt::format("LD_LIBRARY_PATH cannot name {}; move it to a path without ':', ';' or '$'",
                    folder.string()));
  }
  return folder;
}

void askForCapture(const CaptureArguments& capture) {
  using runtime::CaptureSettings;
  // The program may change its working folder.
  setenv(CaptureSettings::kFolderVariable, std::filesystem::absolute(capture.folder).c_str(), 1);
  setenv(CaptureSettings::kKernelVariable, capture.kernel.c_str(), 1);
  setenv(CaptureSettings::kLaunchesVariable, capture.launches.c_str(), 1);
  runtime::suite::Capture::requireUnused(CaptureSettings::fromEnvironment().folder);
}

}  // namespace

int exec(std::vector<std::string> command, const CaptureArguments& capture) {
  if (!capture.folder.empty()) askForCapture(capture);
  const std::string others = runtime::inEnvironment("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH", (libraryFolder() + (others.empty() ? "" : ":") + others).c_str(), 1);
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  // The program takes this process's place, so its status and its signals are its own.
  execvp(arguments[0], arguments.data());
  throw runtime::InputError(fmt::format("cannot run {}: {}", command[0], std::strerror(errno)));
}

}  // namespace ptxvk::cli
