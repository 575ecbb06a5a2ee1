#pragma once

#include <filesystem>

namespace ptxvk::windows {

inline constexpr const wchar_t* kLogName = L"ptxvk.log";

/// Every run of a game adds to its log, so the log starts afresh when it has grown long. A file
/// that the user has named is never emptied.
inline void emptyLogIfLong(const std::filesystem::path& path) {
  constexpr uintmax_t kLongest = 1 << 20;
  std::error_code error;
  if (std::filesystem::file_size(path, error) > kLongest && !error)
    std::filesystem::resize_file(path, 0, error);
}

}  // namespace ptxvk::windows
