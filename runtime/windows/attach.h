#pragma once

#include <windows.h>

namespace ptxvk::windows {

/// The launcher's option with which it attaches to another process, given its id and its thread's.
inline constexpr const wchar_t* kAttachOption = L"--attach";

/// Has a process that was created suspended load the loader before its own code runs. Returns
/// false, and says why in the log, if it cannot.
bool attachLoader(const PROCESS_INFORMATION& process);

/// Whether the calling thread is inside that function, which may start a helper.
bool isAttaching();

}  // namespace ptxvk::windows
