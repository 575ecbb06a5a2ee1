#pragma once

#include <string_view>

// The log takes each distinct message once, since programs repeat their calls every frame. Threads
// may call these at once.
namespace ptxvk::cuda {

/// Something that stops a program which would run on CUDA, or that a kernel reports.
void logProblem(std::string_view message) noexcept;

/// Left out unless the log is a file.
void logDetail(std::string_view message) noexcept;

}  // namespace ptxvk::cuda
