#include "runtime/files/temporaries.h"

#include <fmt/format.h>

#include <charconv>
#include <mutex>
#include <random>
#include <set>

#ifndef _WIN32
#include <unistd.h>

#include <csignal>
#endif

namespace ptxvk::runtime {
namespace {

constexpr std::string_view kTemporaryPrefix = ".ptxvk-";

#ifdef _WIN32
std::string writerTag() { return "windows"; }
bool hasWriterEnded(std::string_view /*name*/) { return false; }
#else
/// A process's number means nothing on another machine, or in another container, that shares the
/// folder.
std::string machineTag() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::error_code ignored;
  const std::string processes = std::filesystem::read_symlink("/proc/self/ns/pid", ignored);
  return fmt::format("{:x}-", std::hash<std::string>{}(host.data() + processes));
}

std::string writerTag() { return machineTag() + std::to_string(getpid()); }

bool hasWriterEnded(std::string_view name) {
  const std::string start = std::string(kTemporaryPrefix) + machineTag();
  if (!name.starts_with(start)) return false;
  pid_t writer = 0;
  std::from_chars(name.data() + start.size(), name.data() + name.size(), writer);
  return writer > 0 && kill(writer, 0) != 0 && errno == ESRCH;
}
#endif

void removeAbandonedIn(const std::filesystem::path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; file != end;
       file.increment(error)) {
    std::error_code ignored;
    if (isAbandonedTemporary(file->path())) std::filesystem::remove(file->path(), ignored);
  }
}

}  // namespace

std::filesystem::path newTemporaryIn(const std::filesystem::path& folder) {
  // Programs write files while they exit, so these are never destroyed.
  static auto& mutex = *new std::mutex;
  static auto& swept = *new std::set<std::filesystem::path>;
  if (const std::scoped_lock lock(mutex); swept.insert(folder).second) removeAbandonedIn(folder);
  return folder /
         fmt::format("{}{}-{:08x}.tmp", kTemporaryPrefix, writerTag(), std::random_device{}());
}

bool isAbandonedTemporary(const std::filesystem::path& path) {
  if (path.extension() != ".tmp") return false;
  const std::string name = path.filename().string();
  if (!name.starts_with(kTemporaryPrefix)) return false;
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  // No writer keeps one for this long, which is all that is known of a writer elsewhere.
  const auto longAgo = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
  return !error && (written < longAgo || hasWriterEnded(name));
}

}  // namespace ptxvk::runtime
