#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

// Each throws `InputError` with the file's name and the cause.
namespace ptxvk::runtime {

using Bytes = std::vector<uint8_t>;

template <typename T>
std::span<const uint8_t> bytesOf(std::span<const T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

/// The first `size` bytes of a number in memory, as of a pointer or a handle.
inline Bytes lowBytes(uint64_t value, size_t size) {
  const std::span<const uint8_t> bytes = bytesOf(std::span<const uint64_t>(&value, 1)).first(size);
  return {bytes.begin(), bytes.end()};
}

/// Reads a whole file of at most 1 GiB.
std::string readText(const std::filesystem::path& path);

/// The same, but refuses UTF-16 and Git LFS pointers by name.
std::string readUtf8(const std::filesystem::path& path);

/// "cannot ACTION PATH: why"
[[noreturn]] void failOnFile(std::string_view action, const std::filesystem::path& path,
                             std::error_code error = {errno, std::generic_category()});

void requireRange(const std::filesystem::path& path, uint64_t offset, uint64_t size);
Bytes readRange(const std::filesystem::path& path, uint64_t offset, uint64_t size);

}  // namespace ptxvk::runtime
