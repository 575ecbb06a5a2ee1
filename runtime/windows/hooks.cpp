#include "runtime/windows/hooks.h"

#include <MinHook.h>
#include <winternl.h>

#include "runtime/windows/attach.h"
#include "runtime/windows/modules.h"

namespace ptxvk::windows {
namespace {

template <typename Function>
bool hook(const wchar_t* library, const char* name, Function* replacement, Function*& original) {
  void* target = nullptr;
  MH_Initialize();
  return MH_CreateHookApiEx(library, name, reinterpret_cast<void*>(replacement),
                            reinterpret_cast<void**>(&original), &target) == MH_OK &&
         MH_EnableHook(target) == MH_OK;
}

/// One of the libraries that lie beside the loader.
struct Redirection {
  explicit Redirection(std::string_view file)
      : path(pathOf(ownModule()).replace_filename(file)), name(path.filename().native()) {}

  /// Windows adds ".dll" to a name that has no extension.
  [[nodiscard]] bool matches(std::wstring_view wanted) const {
    const size_t extensionLength = std::wstring_view(L".dll").size();
    return (wanted.size() == name.size() || wanted.size() + extensionLength == name.size()) &&
           _wcsnicmp(wanted.data(), name.c_str(), wanted.size()) == 0;
  }

  std::filesystem::path path;
  std::wstring name;
};

/// Never destroyed, since the hook outlasts the loader's destructors.
const std::array<Redirection, 2>* redirections = nullptr;

NTSTATUS NTAPI loadLibrary(const wchar_t* searchPath, void* flags, const UNICODE_STRING* name,
                           HMODULE* module);
decltype(loadLibrary)* systemLoadLibrary = nullptr;

// Every kind of `LoadLibrary` ends here, and so does a delay-loaded import.
NTSTATUS NTAPI loadLibrary(const wchar_t* searchPath, void* flags, const UNICODE_STRING* name,
                           HMODULE* module) {
  const std::wstring_view path(name->Buffer, name->Length / sizeof(wchar_t));
  const std::wstring_view file = path.substr(path.find_last_of(L"\\/") + 1);
  for (const Redirection& ours : *redirections) {
    if (!ours.matches(file) || path.starts_with(LR"(\\?\)")) continue;
    UNICODE_STRING replacement{};
    RtlInitUnicodeString(&replacement, ours.path.c_str());
    if (systemLoadLibrary(searchPath, flags, &replacement, module) >= 0) return 0;
  }
  return systemLoadLibrary(searchPath, flags, name, module);
}

BOOL WINAPI createProcess(HANDLE token, const wchar_t* program, wchar_t* command,
                          void* processSecurity, void* threadSecurity, BOOL inherits, DWORD flags,
                          void* environment, const wchar_t* folder, void* startup,
                          PROCESS_INFORMATION* process, HANDLE* newToken);
decltype(createProcess)* systemCreateProcess = nullptr;

// Every kind of `CreateProcess` ends here.
BOOL WINAPI createProcess(HANDLE token, const wchar_t* program, wchar_t* command,
                          void* processSecurity, void* threadSecurity, BOOL inherits, DWORD flags,
                          void* environment, const wchar_t* folder, void* startup,
                          PROCESS_INFORMATION* process, HANDLE* newToken) {
  if (systemCreateProcess(token, program, command, processSecurity, threadSecurity, inherits,
                          flags | CREATE_SUSPENDED, environment, folder, startup, process,
                          newToken) == 0)
    return FALSE;
  // Wine gives no handle for a Linux program.
  if (process->hThread == nullptr) return TRUE;
  if (!isAttaching()) attachLoader(*process);
  if ((flags & CREATE_SUSPENDED) == 0) ResumeThread(process->hThread);
  return TRUE;
}

}  // namespace

bool redirectLibraries() {
  redirections = new std::array{Redirection(kDriver), Redirection(kOwnArchitecture.nvapi)};
  return hook(L"ntdll", "LdrLoadDll", loadLibrary, systemLoadLibrary);
}

bool followChildren() {
  return hook(L"kernelbase", "CreateProcessInternalW", createProcess, systemCreateProcess);
}

}  // namespace ptxvk::windows
