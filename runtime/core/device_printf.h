#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace ptxvk::runtime {

/// Formats a kernel's `vprintf`. Each argument is aligned to its size, and `long` is as wide as a
/// pointer. A conversion that is malformed or has no argument is printed as it stands.
std::string formatLikePrintf(std::string_view format, std::span<const uint8_t> arguments,
                             uint32_t addressSize,
                             const std::function<std::string(uint64_t)>& stringAt);

}  // namespace ptxvk::runtime
