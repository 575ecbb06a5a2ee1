#include "runtime/files/output_files.h"

#include <fmt/format.h>

#include <fstream>

#include "runtime/core/error.h"
#include "runtime/files/lower_case.h"
#include "runtime/files/temporaries.h"

namespace ptxvk::runtime {
namespace {

namespace fs = std::filesystem;

void write(const fs::path& path, const fs::path& shownAs, std::span<const uint8_t> contents) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(contents.data()), std::ssize(contents));
  file.close();
  if (!file) failOnFile("write", shownAs);
}

/// The file that a link leads to is replaced, and the link stays. /dev/stdout is no such link.
fs::path behindLinks(const fs::path& path) {
  std::error_code ignored;
  const bool isLink = fs::is_symlink(path, ignored) && fs::is_regular_file(path, ignored) &&
                      !path.generic_string().starts_with("/dev/");
  return isLink ? fs::canonical(path) : path;
}

}  // namespace

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (const Pending& file : pending_) fs::remove(file.temporary, ignored);
}

void OutputFiles::add(const fs::path& path, std::span<const uint8_t> contents) {
  std::error_code error;
  const fs::path place = behindLinks(path);
  // A pipe or a device is written through, not replaced.
  const fs::file_status status = fs::symlink_status(place, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) return write(place, path, contents);

  const fs::path folder = fs::absolute(place).parent_path();
  fs::create_directories(folder, error);
  if (error) failOnFile("create the folder", folder, error);
  pending_.push_back({newTemporaryIn(folder), place});
  write(pending_.back().temporary, path, contents);
}

void OutputFiles::commit() {
  WrittenFiles none;
  commit(none);
}

void OutputFiles::commit(WrittenFiles& written) {
  const std::scoped_lock lock(written.mutex_);
  for (const auto& [temporary, destination] : pending_) {
    std::error_code error;
    const std::string key = lowerCase(destination.string());
    for (auto [twin, end] = written.byLowerCase_.equal_range(key); twin != end; ++twin) {
      if (twin->second == destination || !fs::equivalent(twin->second, destination, error))
        continue;
      throw InputError(
          fmt::format("{} would replace {}; write to a folder that tells capitals apart",
                      destination.string(), twin->second.string()));
    }
    fs::rename(temporary, destination, error);
    if (error) failOnFile("write", destination, error);
    written.byLowerCase_.emplace(key, destination);
  }
  pending_.clear();
}

void writeFile(const fs::path& path, std::string_view text) {
  OutputFiles files;
  files.add(path, text);
  files.commit();
}

}  // namespace ptxvk::runtime
