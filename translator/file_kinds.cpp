#include "translator/file_kinds.h"

namespace ptxvk {
namespace {

/// Without a byte order mark, its ASCII shows as NULs in every other byte.
bool isUtf16(std::string_view contents) {
  constexpr size_t kBytesSeen = 16;
  if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF")) return true;
  if (contents.size() < kBytesSeen) return false;
  for (size_t at = 1; at < kBytesSeen; ++at) {
    if ((contents[at] == '\0') == (contents[at - 1] == '\0')) return false;
  }
  return true;
}

}  // namespace

std::string_view whyNotText(std::string_view contents) {
  return isUtf16(contents) ? "UTF-16; save it as UTF-8" : whyNotData(contents);
}

std::string_view whyNotData(std::string_view contents) {
  return contents.starts_with("version https://git-lfs")
             ? "a Git LFS pointer; fetch its contents with 'git lfs pull'"
             : "";
}

}  // namespace ptxvk
