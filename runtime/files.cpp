#include "runtime/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <random>

#include "runtime/error.h"
#include "translator/limits.h"

namespace ptxvk::runtime {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& path,
                       std::error_code error = {errno, std::generic_category()}) {
  throw InputError(fmt::format("cannot {} {}: {}", action, path.string(), error.message()));
}

uint64_t sizeOf(const fs::path& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error) fail("read", path, error);
  return size;
}

void readInto(const fs::path& path, uint64_t offset, std::span<char> contents) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(contents.data(), std::ssize(contents))) fail("read", path);
}

void write(const fs::path& path, const fs::path& shownAs, std::span<const uint8_t> contents) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(contents.data()), std::ssize(contents));
  file.close();
  if (!file) fail("write", shownAs);
}

}  // namespace

std::string readText(const fs::path& path) {
  const uint64_t size = sizeOf(path);
  if (size > limits::kSourceBytes) {
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", path.string(),
                                 limits::kSourceBytes >> 20));
  }
  std::string text(size, '\0');
  readInto(path, 0, text);
  return text;
}

std::string readUtf8(const fs::path& path) {
  std::string text = readText(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError(path.string() + " is UTF-16; save it as UTF-8");
  return text;
}

void requireRange(const fs::path& path, uint64_t offset, uint64_t size) {
  const uint64_t available = sizeOf(path);
  if (offset > available || size > available - offset) {
    throw InputError(fmt::format("{} has {} bytes, too few for {} at offset {}", path.string(),
                                 available, size, offset));
  }
}

Bytes readRange(const fs::path& path, uint64_t offset, uint64_t size) {
  requireRange(path, offset, size);
  Bytes bytes(size);
  readInto(path, offset, {reinterpret_cast<char*>(bytes.data()), bytes.size()});
  return bytes;
}

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (const Pending& file : pending_) fs::remove(file.temporary, ignored);
}

void OutputFiles::add(const fs::path& path, std::span<const uint8_t> contents) {
  std::error_code error;
  // A link, a pipe or /dev/stdout is written through, not replaced.
  const fs::file_status status = fs::symlink_status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) return write(path, path, contents);

  const fs::path folder = fs::absolute(path).parent_path();
  fs::create_directories(folder, error);
  if (error) fail("create the folder", folder, error);
  pending_.push_back({folder / fmt::format(".ptxvk-{:08x}.tmp", std::random_device{}()), path});
  write(pending_.back().temporary, path, contents);
}

bool OutputFiles::isTemporary(const fs::path& path) {
  return path.filename().string().starts_with(".ptxvk-") && path.extension() == ".tmp";
}

void OutputFiles::commit() {
  for (const Pending& file : pending_) {
    std::error_code error;
    fs::rename(file.temporary, file.destination, error);
    if (error) fail("write", file.destination, error);
  }
  pending_.clear();
}

void writeFile(const fs::path& path, std::string_view text) {
  OutputFiles files;
  files.add(path, text);
  files.commit();
}

}  // namespace ptxvk::runtime
