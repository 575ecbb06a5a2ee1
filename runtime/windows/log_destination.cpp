#include "runtime/cuda/log_destination.h"

#include "runtime/windows/log_file.h"
#include "runtime/windows/modules.h"

namespace ptxvk::cuda {
namespace {

namespace fs = std::filesystem;

std::FILE* openOwnLog(const fs::path& folder) {
  const fs::path path = folder / windows::kLogName;
  windows::emptyLogIfLong(path);
  return _wfopen(path.c_str(), L"a");
}

}  // namespace

LogDestination openLog() {
  const wchar_t* named = _wgetenv(L"PTXVK_LOG");
  std::FILE* file = named != nullptr && *named != L'\0'
                        ? _wfopen(named, L"a")
                        : openOwnLog(windows::pathOf(nullptr).parent_path());
  // A game under Program Files may not write to its own folder.
  if (const wchar_t* data = _wgetenv(L"LOCALAPPDATA"); file == nullptr && data != nullptr) {
    const fs::path folder = fs::path(data) / "ptxvk";
    std::error_code ignored;
    fs::create_directory(folder, ignored);
    file = openOwnLog(folder);
  }
  return file == nullptr ? LogDestination{stderr, true} : LogDestination{file, true, true};
}

}  // namespace ptxvk::cuda
