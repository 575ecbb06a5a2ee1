#pragma once

#include <string>

// Each result that these libraries give: its number, its number in the runtime before CUDA 10.1,
// its names in the driver and in the runtime, and what it means. Some are only the runtime's.
// clang-format off
#define PTXVK_CUDA_RESULTS(X) \
  X(Success, 0, 0, "CUDA_SUCCESS", "cudaSuccess", "no error") \
  X(InvalidValue, 1, 11, "CUDA_ERROR_INVALID_VALUE", "cudaErrorInvalidValue", "invalid argument") \
  X(OutOfMemory, 2, 2, "CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation", "out of memory") \
  X(NotInitialized, 3, 3, "CUDA_ERROR_NOT_INITIALIZED", "cudaErrorInitializationError", "initialization error") \
  X(Deinitialized, 4, 29, "CUDA_ERROR_DEINITIALIZED", "cudaErrorCudartUnloading", "driver shutting down") \
  X(InvalidConfiguration, 9, 9, nullptr, "cudaErrorInvalidConfiguration", "invalid configuration argument") \
  X(InvalidPitch, 12, 12, nullptr, "cudaErrorInvalidPitchValue", "invalid pitch argument") \
  X(InvalidSymbol, 13, 13, nullptr, "cudaErrorInvalidSymbol", "invalid device symbol") \
  X(InvalidChannels, 20, 20, nullptr, "cudaErrorInvalidChannelDescriptor", "invalid channel descriptor") \
  X(InvalidDirection, 21, 21, nullptr, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy") \
  X(MissingConfiguration, 52, 1, nullptr, "cudaErrorMissingConfiguration", "the launch has no configuration") \
  X(InvalidFunction, 98, 8, nullptr, "cudaErrorInvalidDeviceFunction", "invalid device function") \
  X(NoDevice, 100, 38, "CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice", "no CUDA-capable device is detected") \
  X(InvalidDevice, 101, 10, "CUDA_ERROR_INVALID_DEVICE", "cudaErrorInvalidDevice", "invalid device ordinal") \
  X(InvalidImage, 200, 47, "CUDA_ERROR_INVALID_IMAGE", "cudaErrorInvalidKernelImage", "device kernel image is invalid") \
  X(InvalidContext, 201, 49, "CUDA_ERROR_INVALID_CONTEXT", "cudaErrorDeviceUninitialized", "invalid device context") \
  X(NoBinary, 209, 48, "CUDA_ERROR_NO_BINARY_FOR_GPU", "cudaErrorNoKernelImageForDevice", "no kernel image is available for execution on the device") \
  X(UnsupportedLimit, 215, 42, "CUDA_ERROR_UNSUPPORTED_LIMIT", "cudaErrorUnsupportedLimit", "the device has no such limit") \
  X(InvalidPtx, 218, 78, "CUDA_ERROR_INVALID_PTX", "cudaErrorInvalidPtx", "a PTX JIT compilation failed") \
  X(FileNotFound, 301, 30, "CUDA_ERROR_FILE_NOT_FOUND", "cudaErrorFileNotFound", "file not found") \
  X(InvalidHandle, 400, 33, "CUDA_ERROR_INVALID_HANDLE", "cudaErrorInvalidResourceHandle", "invalid resource handle") \
  X(NotFound, 500, 13, "CUDA_ERROR_NOT_FOUND", "cudaErrorSymbolNotFound", "named symbol not found") \
  X(NotReady, 600, 34, "CUDA_ERROR_NOT_READY", "cudaErrorNotReady", "device not ready") \
  X(IllegalAddress, 700, 77, "CUDA_ERROR_ILLEGAL_ADDRESS", "cudaErrorIllegalAddress", "an illegal memory access was encountered") \
  X(OutOfResources, 701, 7, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "cudaErrorLaunchOutOfResources", "too many resources requested for launch") \
  X(ContextDestroyed, 709, 49, "CUDA_ERROR_CONTEXT_IS_DESTROYED", "cudaErrorContextIsDestroyed", "context is destroyed") \
  X(Assert, 710, 59, "CUDA_ERROR_ASSERT", "cudaErrorAssert", "device-side assert triggered") \
  X(AlreadyRegistered, 712, 61, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", "cudaErrorHostMemoryAlreadyRegistered", "some of the memory is already registered") \
  X(NotRegistered, 713, 62, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", "cudaErrorHostMemoryNotRegistered", "the memory is not registered") \
  X(LaunchFailed, 719, 4, "CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure", "unspecified launch failure") \
  X(CooperativeLaunchTooLarge, 720, 82, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", "cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch") \
  X(NotPermitted, 800, 70, "CUDA_ERROR_NOT_PERMITTED", "cudaErrorNotPermitted", "operation not permitted") \
  X(NotSupported, 801, 71, "CUDA_ERROR_NOT_SUPPORTED", "cudaErrorNotSupported", "operation not supported") \
  X(Unknown, 999, 30, "CUDA_ERROR_UNKNOWN", "cudaErrorUnknown", "unknown error")
// clang-format on

namespace ptxvk::cuda {

enum class Result : int {
#define PTXVK_ENUMERATOR(name, number, ...) name = (number),
  PTXVK_CUDA_RESULTS(PTXVK_ENUMERATOR)
#undef PTXVK_ENUMERATOR
};

struct ResultInfo {
  Result result;
  int oldNumber;
  const char* driverName;
  const char* runtimeName;
  const char* meaning;
};

inline constexpr ResultInfo kResults[] = {
#define PTXVK_ROW(name, number, ...) {Result::name, __VA_ARGS__},
    PTXVK_CUDA_RESULTS(PTXVK_ROW)
#undef PTXVK_ROW
};

/// Null for a number that is not in the table.
constexpr const ResultInfo* infoOf(Result result) {
  for (const ResultInfo& info : kResults) {
    if (info.result == result) return &info;
  }
  return nullptr;
}

/// Thrown to end a CUDA call with an error code. It is always caught before it leaves the library.
struct Failure {
  Result result;
  /// The explanation for the log. It is empty if the failure has already been logged.
  std::string reason{};
};

inline void require(bool holds, const char* reason, Result otherwise = Result::InvalidValue) {
  if (!holds) throw Failure{otherwise, reason};
}

/// Dereferences a pointer that the program has passed, and fails the call if it is null.
template <typename T>
T& at(T* pointer) {
  require(pointer != nullptr, "a pointer is null");
  return *pointer;
}

/// Logs the exception that is being handled, and returns its result.
Result resultOfException(const char* function) noexcept;

}  // namespace ptxvk::cuda
