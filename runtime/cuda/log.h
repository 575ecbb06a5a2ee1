#pragma once

#include <string_view>

// Each distinct message is logged only once, because programs repeat their calls every frame.
// Several threads may call these functions at the same time.
namespace ptxvk::cuda {

/// Logs something that stops a program which would run on real CUDA, or a fault that a kernel
/// reports.
void logProblem(std::string_view message) noexcept;

/// Logs extra information, which is left out unless the log goes to a file.
void logDetail(std::string_view message) noexcept;

}  // namespace ptxvk::cuda
