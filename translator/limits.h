#pragma once

#include <cstdint>

/// What the translator refuses. Each is well above what real programs need.
namespace ptxvk::limits {

inline constexpr uint64_t kSourceBytes = uint64_t{1} << 30;
/// Of scopes, initialisers and expressions.
inline constexpr uint32_t kNesting = 256;
inline constexpr uint64_t kVariableBytes = uint64_t{1} << 31;
inline constexpr uint64_t kInitializedBytes = uint64_t{1} << 28;
inline constexpr uint64_t kLocalBytesPerThread = uint64_t{512} << 10;
inline constexpr uint64_t kParameterBytes = 32764;
/// For one block. The largest that CUDA offers is 227 KiB.
inline constexpr uint64_t kSharedBytes = uint64_t{256} << 10;
/// Instructions and blocks of a kernel after its synchronizing functions are inlined.
inline constexpr uint64_t kInlinedSize = 2'000'000;
/// The parser gives up on a module after this many.
inline constexpr uint32_t kErrors = 1000;

}  // namespace ptxvk::limits
