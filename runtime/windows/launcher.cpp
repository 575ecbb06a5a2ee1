// ptxvk-launch.exe: starts a program with the loader in it.
#include <cstdio>

#include "runtime/windows/attach.h"
#include "runtime/windows/log_file.h"
#include "runtime/windows/modules.h"

// It needs <windows.h> first.
#include <shlwapi.h>

namespace ptxvk::windows {
namespace {

namespace fs = std::filesystem;

constexpr int kUnusable = 2;

int attachAsHelper(const wchar_t* processId, const wchar_t* threadId) {
  PROCESS_INFORMATION process{.dwProcessId = std::wcstoul(processId, nullptr, 10),
                              .dwThreadId = std::wcstoul(threadId, nullptr, 10)};
  process.hProcess = OpenProcess(PROCESS_ALL_ACCESS, FALSE, process.dwProcessId);
  process.hThread = OpenThread(THREAD_ALL_ACCESS, FALSE, process.dwThreadId);
  return process.hProcess != nullptr && attachLoader(process) ? 0 : 1;
}

void prepareEnvironment(const fs::path& program) {
  // Windows resolves the program's own imports before our loader runs, so our folders go on the
  // PATH. Both can be there, because Windows skips a library of the wrong architecture.
  const fs::path folder = pathOf(nullptr).parent_path();
  const Architecture& other = kOwnArchitecture.bits == 64 ? kX86 : kX64;
  const wchar_t* path = _wgetenv(L"PATH");
  _wputenv_s(L"PATH", (folder.native() + L';' + (folder.parent_path() / other.folder).native() +
                       L';' + (path == nullptr ? L"" : path))
                          .c_str());
  // The programs that it starts may be in other folders, but should write to the same log.
  if (_wgetenv(L"PTXVK_LOG") != nullptr) return;
  const fs::path log = fs::absolute(program).replace_filename(kLogName);
  emptyLogIfLong(log);
  _wputenv_s(L"PTXVK_LOG", log.c_str());
}

int launch(const fs::path& program) {
  prepareEnvironment(program);
  // Games split their command lines in ways of their own, so it is passed on as it was typed.
  std::wstring command = PathGetArgsW(GetCommandLineW());
  command.erase(0, command.find_first_not_of(L" \t"));
  STARTUPINFOW startup{sizeof(startup)};
  PROCESS_INFORMATION process{};
  if (CreateProcessW(nullptr, command.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr,
                     nullptr, &startup, &process) == 0) {
    const std::error_code error(static_cast<int>(GetLastError()), std::system_category());
    std::fprintf(stderr, "ptxvk: cannot start %s: %s\n", program.string().c_str(),
                 error.message().c_str());
    return kUnusable;
  }
  if (!attachLoader(process)) {
    TerminateProcess(process.hProcess, kUnusable);
    return kUnusable;
  }
  ResumeThread(process.hThread);
  // Wait for the game, because Steam considers it to be running only for as long as the launcher
  // is.
  WaitForSingleObject(process.hProcess, INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(process.hProcess, &status);
  return static_cast<int>(status);
}

}  // namespace
}  // namespace ptxvk::windows

extern "C" int wmain(int count, wchar_t** arguments) {
  using namespace ptxvk::windows;
  const std::wstring_view first = count > 1 ? arguments[1] : L"";
  if (count == 4 && first == kAttachOption) return attachAsHelper(arguments[2], arguments[3]);
  if (!first.empty() && !first.starts_with(L'-')) return launch(first);
  std::puts(
      "usage: ptxvk-launch PROGRAM [ARGUMENT...]\n\n"
      "Starts a game, and the programs that it starts, with its PhysX on ptxvk.");
  return first == L"--help" ? 0 : kUnusable;
}
