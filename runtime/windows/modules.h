#pragma once

#include <windows.h>

#include <filesystem>

#include "runtime/windows/names.h"

// The libraries and the program of this process.
namespace ptxvk::windows {

inline constexpr const Architecture& kOwnArchitecture = sizeof(void*) == 8 ? kX64 : kX86;

/// Null for an address in none.
HMODULE moduleAt(const void* address);
/// The one that this code is linked into.
HMODULE ownModule();
/// For null, the program's.
std::filesystem::path pathOf(HMODULE module);
/// The file's name, in lower case.
std::string nameOf(HMODULE module);

/// The system's library of that name, even if the loader redirects it. Null if there is none.
HMODULE loadSystemLibrary(std::string_view name);
/// The library that ours has replaced in its folder. Null if there is none.
HMODULE loadReplacedLibrary();

template <typename Function = void>
Function* exportOf(HMODULE module, const char* name) {
  void* address =
      module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, name));
  return reinterpret_cast<Function*>(address);
}

/// Marks the process as one that a loader works in. Returns false if it was marked already.
bool claimProcess();
bool isProcessClaimed();

}  // namespace ptxvk::windows
