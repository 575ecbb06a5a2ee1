#pragma once

#include <windows.h>

namespace ptxvk::windows {

/// The option that makes the launcher attach the loader to an existing process. It is followed by
/// the ids of that process and of its main thread.
inline constexpr const wchar_t* kAttachOption = L"--attach";

/// Makes a process that was created suspended load `ptxvk-loader.dll` before its own code runs. If
/// that is not possible, it logs the reason and returns false.
bool attachLoader(const PROCESS_INFORMATION& process);

/// Whether the calling thread is inside `attachLoader`. That function may start a helper process,
/// which must not get the loader itself.
bool isAttaching();

}  // namespace ptxvk::windows
