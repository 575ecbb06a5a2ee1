#include "runtime/windows/modules.h"

#include "runtime/files/lower_case.h"

namespace ptxvk::windows {
namespace {

constexpr DWORD kLongestPath = 32768;

std::string claimName() { return "ptxvk-loader-" + std::to_string(GetCurrentProcessId()); }

}  // namespace

HMODULE moduleAt(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<const wchar_t*>(address), &module);
  return module;
}

HMODULE ownModule() { return moduleAt(reinterpret_cast<const void*>(&ownModule)); }

std::filesystem::path pathOf(HMODULE module) {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), kLongestPath));
  return path;
}

std::string nameOf(HMODULE module) {
  return runtime::lowerCase(pathOf(module).filename().string());
}

HMODULE loadSystemLibrary(std::string_view name) {
  std::wstring folder(MAX_PATH, L'\0');
  folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
  // The loader does not redirect a path that starts with this prefix.
  return LoadLibraryW(
      (std::filesystem::path(LR"(\\?\)" + folder) += '\\' + std::string(name)).c_str());
}

HMODULE loadReplacedLibrary() {
  return LoadLibraryW((pathOf(ownModule()) += kReplacedSuffix).c_str());
}

bool claimProcess() {
  return CreateMutexA(nullptr, FALSE, claimName().c_str()) == nullptr ||
         GetLastError() != ERROR_ALREADY_EXISTS;
}

bool isProcessClaimed() {
  HANDLE claim = OpenMutexA(SYNCHRONIZE, FALSE, claimName().c_str());
  return claim != nullptr && CloseHandle(claim) != 0;
}

}  // namespace ptxvk::windows
