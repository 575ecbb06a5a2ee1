// What every call goes through, and the functions about errors.
#include "runtime/cuda/cudart/call.h"

#include <utility>

#include "runtime/cuda/unserved.h"

namespace ptxvk::cuda::cudart {
namespace {

constexpr int kRenumberedIn = 10010;

thread_local Result lastResult = Result::Success;

const char* describe(Error error, const char* ResultInfo::*field) {
  for (const ResultInfo& info : kResults) {
    // Several results share this old number.
    const bool isShared = error == errorOf(Result::Unknown) && info.result != Result::Unknown;
    if (errorOf(info.result) == error && !isShared) return info.*field;
  }
  return "unrecognized error code";
}

}  // namespace

Error errorOf(Result result) {
  if (kRuntimeVersion >= kRenumberedIn) return static_cast<Error>(result);
  const ResultInfo* info = infoOf(result);
  return (info != nullptr ? info : infoOf(Result::Unknown))->oldNumber;
}

void useContext() {
  Handle current{};
  thread_local bool hasStartedDriver = false;
  if (!hasStartedDriver) check(cuInit(0));
  hasStartedDriver = true;
  check(cuCtxGetCurrent(&current));
  if (current != Handle{}) return;
  static const Handle kPrimary = [] {
    Handle primary{};
    check(cuDevicePrimaryCtxRetain(&primary, 0));
    return primary;
  }();
  check(cuCtxSetCurrent(kPrimary));
}

Error run(Needs needs, const char* function, Result (*body)(const void*),
          const void* closure) noexcept {
  Result result = Result::Success;
  try {
    if (needs == Needs::Driver) check(cuInit(0));
    if (needs == Needs::Context) useContext();
    result = body(closure);
  } catch (...) {
    result = resultOfException(function);
  }
  if (result != Result::Success && result != Result::NotReady) lastResult = result;
  return errorOf(result);
}

extern "C" {

Error CUDAAPI cudaGetLastError() { return errorOf(std::exchange(lastResult, Result::Success)); }

Error CUDAAPI cudaPeekAtLastError() { return errorOf(lastResult); }

const char* CUDAAPI cudaGetErrorName(Error error) {
  return describe(error, &ResultInfo::runtimeName);
}

const char* CUDAAPI cudaGetErrorString(Error error) {
  return describe(error, &ResultInfo::meaning);
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart

int ptxvk::cuda::refuse(const char* function) {
  return cudart::serve<cudart::Needs::Nothing>(
      [] {
        throw Failure{Result::NotSupported, "this function is not supported"};
      },
      function);
}
