#include "runtime/windows/attach.h"

#include "runtime/cuda/log.h"
#include "runtime/windows/modules.h"

namespace ptxvk::windows {
namespace {

namespace fs = std::filesystem;

thread_local bool isAttachingNow = false;

bool isEmulated(HANDLE process) {
  BOOL result = FALSE;
  return IsWow64Process(process, &result) != 0 && result != 0;
}

/// Queues a call of `LoadLibraryW` on the process's main thread. The thread runs it after Windows
/// has set the process up, but before the program's entry point.
bool queueLoad(const PROCESS_INFORMATION& process, const fs::path& library) {
  const size_t bytes = (library.native().size() + 1) * sizeof(wchar_t);
  void* path = VirtualAllocEx(process.hProcess, nullptr, bytes, MEM_COMMIT, PAGE_READWRITE);
  // The system's libraries have the same addresses in all processes of one architecture.
  auto* const load =
      exportOf<std::remove_pointer_t<PAPCFUNC>>(GetModuleHandleW(L"kernel32"), "LoadLibraryW");
  return path != nullptr &&
         WriteProcessMemory(process.hProcess, path, library.c_str(), bytes, nullptr) != 0 &&
         QueueUserAPC(load, process.hThread, reinterpret_cast<ULONG_PTR>(path)) != 0;
}

bool runHelper(const PROCESS_INFORMATION& process, const fs::path& launcher) {
  std::wstring command = L"ptxvk-launch " + std::wstring(kAttachOption) + L' ' +
                         std::to_wstring(process.dwProcessId) + L' ' +
                         std::to_wstring(process.dwThreadId);
  STARTUPINFOW startup{sizeof(startup)};
  PROCESS_INFORMATION helper{};
  if (CreateProcessW(launcher.c_str(), command.data(), nullptr, nullptr, FALSE, CREATE_NO_WINDOW,
                     nullptr, nullptr, &startup, &helper) == 0)
    return false;
  DWORD status = 1;
  WaitForSingleObject(helper.hProcess, INFINITE);
  GetExitCodeProcess(helper.hProcess, &status);
  CloseHandle(helper.hThread);
  CloseHandle(helper.hProcess);
  return status == 0;
}

}  // namespace

bool attachLoader(const PROCESS_INFORMATION& process) {
  const fs::path folder = pathOf(ownModule()).parent_path();
  const bool isAlike = isEmulated(process.hProcess) == isEmulated(GetCurrentProcess());
  const Architecture& other = kOwnArchitecture.bits == 64 ? kX86 : kX64;
  const fs::path file =
      isAlike ? folder / kLoader : folder.parent_path() / other.folder / kLauncher;
  std::error_code ignored;
  if (!fs::exists(file, ignored)) {
    cuda::logProblem("cannot load ptxvk into a program, because " + file.string() + " is missing");
    return false;
  }
  isAttachingNow = true;
  const bool isAttached = isAlike ? queueLoad(process, file) : runHelper(process, file);
  isAttachingNow = false;
  if (!isAttached) cuda::logProblem("cannot load ptxvk into a program that is protected");
  return isAttached;
}

bool isAttaching() { return isAttachingNow; }

}  // namespace ptxvk::windows
