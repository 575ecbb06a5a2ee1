#pragma once

#include <windows.h>

#include <filesystem>

#include "runtime/windows/names.h"

// Helpers for finding and loading the DLLs and the program of this process.
namespace ptxvk::windows {

inline constexpr const Architecture& kOwnArchitecture = sizeof(void*) == 8 ? kX64 : kX86;

/// Returns the DLL or program that contains the address, or null if none does.
HMODULE moduleAt(const void* address);
/// Returns the DLL or program that this code is linked into.
HMODULE ownModule();
/// Returns the module's path, or the program's if `module` is null.
std::filesystem::path pathOf(HMODULE module);
/// The file's name, in lower case.
std::string nameOf(HMODULE module);

/// Loads the library of that name from the system folder, bypassing the loader's redirection.
/// Returns null if there is none.
HMODULE loadSystemLibrary(std::string_view name);
/// Loads the library that `ptxvk install` renamed to make room for this one. Returns null if there
/// is none.
HMODULE loadReplacedLibrary();

template <typename Function = void>
Function* exportOf(HMODULE module, const char* name) {
  void* address =
      module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, name));
  return reinterpret_cast<Function*>(address);
}

/// Records that a copy of the loader is active in this process. Returns false if another copy has
/// already done so.
bool claimProcess();
bool isProcessClaimed();

}  // namespace ptxvk::windows
