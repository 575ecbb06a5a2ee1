#include "runtime/files/files.h"

#include <fmt/format.h>

#include <fstream>

#include "runtime/core/error.h"
#include "translator/file_kinds.h"
#include "translator/limits.h"

namespace ptxvk::runtime {
namespace {

namespace fs = std::filesystem;

uint64_t sizeOf(const fs::path& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error) failOnFile("read", path, error);
  return size;
}

void readInto(const fs::path& path, uint64_t offset, std::span<char> contents) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(contents.data(), std::ssize(contents))) failOnFile("read", path);
}

void refuseIf(std::string_view why, const fs::path& path) {
  if (!why.empty()) throw InputError(fmt::format("{} is {}", path.string(), why));
}

}  // namespace

void failOnFile(std::string_view action, const fs::path& path, std::error_code error) {
  throw InputError(fmt::format("cannot {} {}: {}", action, path.string(), error.message()));
}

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
  refuseIf(whyNotText(text), path);
  return text;
}

void requireRange(const fs::path& path, uint64_t offset, uint64_t size) {
  constexpr uint64_t kLargestLfsPointer = 1024;
  const uint64_t available = sizeOf(path);
  if (available < kLargestLfsPointer) refuseIf(whyNotData(readText(path)), path);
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

}  // namespace ptxvk::runtime
