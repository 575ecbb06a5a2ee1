// Streams and events.
#include <memory>

#include "runtime/cuda/cudart/call.h"

namespace ptxvk::cuda::cudart {
namespace {

/// Wraps a program's callback, whose status must be converted to this runtime's error numbers.
struct Callback {
  void(CUDAAPI* function)(Handle stream, Error status, void* data);
  void* data;

  static void CUDAAPI run(Handle stream, Result status, void* self) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(self));
    callback->function(stream, errorOf(status), callback->data);
  }
};

}  // namespace

extern "C" {

Error CUDAAPI cudaStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
  return serve([&] { return cuStreamCreateWithPriority(stream, flags, priority); });
}

Error CUDAAPI cudaStreamCreateWithFlags(Handle* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

Error CUDAAPI cudaStreamCreate(Handle* stream) { return cudaStreamCreateWithFlags(stream, 0); }

Error CUDAAPI cudaStreamGetDevice(Handle stream, int* device) {
  return serve([&] {
    unsigned flags = 0;
    check(cuStreamGetFlags(stream, &flags));
    at(device) = 0;
  });
}

Error CUDAAPI cudaStreamAddCallback(Handle stream, decltype(Callback::function) function,
                                    void* data, unsigned flags) {
  return serve([&] {
    require(function != nullptr, "the callback is null");
    auto* callback = new Callback{function, data};
    const Result result = cuStreamAddCallback(stream, Callback::run, callback, flags);
    if (result != Result::Success) delete callback;
    return result;
  });
}

Error CUDAAPI cudaEventCreateWithFlags(Handle* event, unsigned flags) {
  return serve([&] { return cuEventCreate(event, flags); });
}

Error CUDAAPI cudaEventCreate(Handle* event) { return cudaEventCreateWithFlags(event, 0); }

Error CUDAAPI cudaStreamDestroy(Handle stream) {
  return serve([&] { return cuStreamDestroy_v2(stream); });
}

Error CUDAAPI cudaStreamQuery(Handle stream) {
  return serve([&] { return cuStreamQuery(stream); });
}

Error CUDAAPI cudaStreamSynchronize(Handle stream) {
  return serve([&] { return cuStreamSynchronize(stream); });
}

Error CUDAAPI cudaStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
  return serve([&] { return cuStreamWaitEvent(stream, event, flags); });
}

Error CUDAAPI cudaStreamGetFlags(Handle stream, unsigned* flags) {
  return serve([&] { return cuStreamGetFlags(stream, flags); });
}

Error CUDAAPI cudaStreamGetPriority(Handle stream, int* priority) {
  return serve([&] { return cuStreamGetPriority(stream, priority); });
}

Error CUDAAPI cudaStreamGetId(Handle stream, uint64_t* id) {
  return serve([&] { return cuStreamGetId(stream, id); });
}

Error CUDAAPI cudaStreamIsCapturing(Handle stream, int* status) {
  return serve([&] { return cuStreamIsCapturing(stream, status); });
}

Error CUDAAPI cudaLaunchHostFunc(Handle stream, HostFunction function, void* data) {
  return serve([&] { return cuLaunchHostFunc(stream, function, data); });
}

Error CUDAAPI cudaEventDestroy(Handle event) {
  return serve([&] { return cuEventDestroy_v2(event); });
}

Error CUDAAPI cudaEventRecordWithFlags(Handle event, Handle stream, unsigned flags) {
  return serve([&] { return cuEventRecordWithFlags(event, stream, flags); });
}

Error CUDAAPI cudaEventQuery(Handle event) {
  return serve([&] { return cuEventQuery(event); });
}

Error CUDAAPI cudaEventSynchronize(Handle event) {
  return serve([&] { return cuEventSynchronize(event); });
}

Error CUDAAPI cudaEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return serve([&] { return cuEventElapsedTime(milliseconds, start, end); });
}

Error CUDAAPI cudaEventRecord(Handle event, Handle stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
