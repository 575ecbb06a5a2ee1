#include "runtime/cuda/log_destination.h"

#include "runtime/windows/modules.h"

namespace ptxvk::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const wchar_t* kName = L"ptxvk.log";

/// Every run of a game adds to it, so it starts afresh when it has grown long.
std::FILE* openOwnLog(const fs::path& path) {
  constexpr uintmax_t kLongest = 1 << 20;
  std::error_code error;
  if (fs::file_size(path, error) > kLongest && !error) fs::resize_file(path, 0, error);
  return _wfopen(path.c_str(), L"a");
}

}  // namespace

LogDestination openLog() {
  const wchar_t* named = _wgetenv(L"PTXVK_LOG");
  std::FILE* file = named != nullptr && *named != L'\0'
                        ? _wfopen(named, L"a")
                        : openOwnLog(windows::pathOf(nullptr).replace_filename(kName));
  // A game under Program Files may not write to its own folder.
  if (const wchar_t* data = _wgetenv(L"LOCALAPPDATA"); file == nullptr && data != nullptr) {
    const fs::path folder = fs::path(data) / "ptxvk";
    std::error_code ignored;
    fs::create_directory(folder, ignored);
    file = openOwnLog(folder / kName);
  }
  return file == nullptr ? LogDestination{stderr, true} : LogDestination{file, true, true};
}

}  // namespace ptxvk::cuda
