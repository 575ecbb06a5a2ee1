#pragma once

#include <cstdint>

#include "translator/diagnostic.h"

/// What the translator refuses. Each is well above what real programs need.
namespace ptxvk::limits {

inline constexpr uint64_t kSourceBytes = uint64_t{1} << 30;
/// Of scopes, initialisers and expressions.
inline constexpr uint32_t kNesting = 256;
inline constexpr uint64_t kVariableBytes = uint64_t{1} << 31;
/// Of all a module's initialisers together.
inline constexpr uint64_t kInitializedBytes = uint64_t{1} << 28;
/// Of a function. Each word of a `.param` variable counts wherever it is passed.
inline constexpr uint64_t kRegisters = 2'000'000;
/// Of a module, with one more for each target of a `brx.idx`.
inline constexpr uint64_t kStatements = 3'000'000;
inline constexpr uint64_t kLocalBytesPerThread = uint64_t{512} << 10;
/// For recursion. The largest is all of local memory.
inline constexpr uint64_t kSmallestStack = 64;
inline constexpr uint64_t kParameterBytes = 32764;
/// For one block. The largest that CUDA offers is 227 KiB.
inline constexpr uint64_t kSharedBytes = uint64_t{256} << 10;
/// That one kernel reaches. glslang takes quadratic time over them.
inline constexpr uint64_t kFunctions = 8192;
/// Instructions and blocks of a kernel after its synchronizing functions are inlined.
inline constexpr uint64_t kInlinedSize = 2'000'000;
/// The parser gives up on a module after this many.
inline constexpr uint32_t kErrors = 1000;

inline Diagnostic tooManyRegisters(Location location) {
  return {location,
          "this function has more than the limit of " + std::to_string(kRegisters) + " registers"};
}

}  // namespace ptxvk::limits
