#pragma once

#include "runtime/cuda/cudart/runtime_api.h"

namespace ptxvk::cuda::cudart {

/// The version that `cudaRuntimeGetVersion` returns. It is the only difference between the builds
/// of this library.
extern const int kRuntimeVersion;

Error errorOf(Result result);

/// Throws unless the driver succeeded. The driver has logged why.
inline void check(Result result) {
  if (result != Result::Success) throw Failure{result};
}

inline DevicePointer addressOf(const void* pointer) {
  return reinterpret_cast<DevicePointer>(pointer);
}

/// What has to be initialised before a call's body runs.
enum class Needs : uint8_t { Nothing, Driver, Context };

/// Makes the primary context current, unless the program already has a current context.
void useContext();

/// Runs `body`, and makes what it returns or throws the thread's last error.
Error run(Needs needs, const char* function, Result (*body)(const void*),
          const void* closure) noexcept;

/// Every function of the runtime wraps its body in this. The body may return a `Result`, or
/// nothing.
template <Needs What = Needs::Context, typename Body>
Error serve(const Body& body, const char* function = __builtin_FUNCTION()) {
  const auto invoke = [](const void* closure) {
    const Body& original = *static_cast<const Body*>(closure);
    if constexpr (std::is_void_v<decltype(original())>) {
      original();
      return Result::Success;
    } else {
      return original();
    }
  };
  return run(What, function, invoke, &body);
}

extern "C" Error CUDAAPI cudaGetLastError();

}  // namespace ptxvk::cuda::cudart
