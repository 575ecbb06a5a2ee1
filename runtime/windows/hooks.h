#pragma once

// Each returns false if the system's function cannot be hooked.
namespace ptxvk::windows {

/// From now on, a load of nvcuda.dll or nvapi.dll, by any path, gets the file beside the loader.
bool redirectLibraries();

/// From now on, every process that this one starts gets the loader too.
bool followChildren();

}  // namespace ptxvk::windows
