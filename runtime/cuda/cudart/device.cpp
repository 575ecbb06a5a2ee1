#include "runtime/cuda/cudart/call.h"

namespace ptxvk::cuda::cudart {

extern "C" {

Error CUDAAPI cudaRuntimeGetVersion(int* version) {
  return serve<Needs::Nothing>([&] { at(version) = kRuntimeVersion; });
}

Error CUDAAPI cudaDriverGetVersion(int* version) {
  return serve<Needs::Nothing>([&] { at(version) = kDriverVersion; });
}

Error CUDAAPI cudaGetDeviceCount(int* count) {
  if (count != nullptr) *count = 0;
  return serve<Needs::Driver>([&] { return cuDeviceGetCount(count); });
}

Error CUDAAPI cudaGetDevice(int* device) {
  return serve<Needs::Driver>([&] { return cuDeviceGet(device, 0); });
}

Error CUDAAPI cudaChooseDevice(int* device, const void*) { return cudaGetDevice(device); }

// There is only one device, so the current context, if there is one, stays current.
Error CUDAAPI cudaSetDevice(int device) {
  return serve<Needs::Driver>([&] {
    check(cuDeviceGet(&device, device));
    useContext();
  });
}

Error CUDAAPI cudaSetDeviceFlags(unsigned flags) {
  return serve<Needs::Driver>([&] { return cuDevicePrimaryCtxSetFlags_v2(0, flags); });
}

Error CUDAAPI cudaGetDeviceFlags(unsigned* flags) {
  return serve([&] { return cuCtxGetFlags(flags); });
}

Error CUDAAPI cudaDeviceGetAttribute(int* value, Attribute attribute, int device) {
  return serve<Needs::Driver>([&] { return cuDeviceGetAttribute(value, attribute, device); });
}

Error CUDAAPI cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return serve<Needs::Driver>([&] { return cuDeviceCanAccessPeer(can, device, peer); });
}

Error CUDAAPI cudaDeviceSynchronize() {
  return serve([] { return cuCtxSynchronize(); });
}

Error CUDAAPI cudaDeviceReset() {
  const Error error = serve<Needs::Driver>([] { return cuDevicePrimaryCtxReset_v2(0); });
  if (error == 0) cudaGetLastError();
  return error;
}

Error CUDAAPI cudaDeviceGetLimit(size_t* value, int limit) {
  return serve([&] { return cuCtxGetLimit(value, limit); });
}

Error CUDAAPI cudaDeviceSetLimit(int limit, size_t value) {
  return serve([&] { return cuCtxSetLimit(limit, value); });
}

Error CUDAAPI cudaDeviceGetCacheConfig(int* preference) {
  return serve([&] { return cuCtxGetCacheConfig(preference); });
}

Error CUDAAPI cudaDeviceSetCacheConfig(int preference) {
  return serve([&] { return cuCtxSetCacheConfig(preference); });
}

Error CUDAAPI cudaDeviceGetSharedMemConfig(int* banks) {
  return serve([&] { return cuCtxGetSharedMemConfig(banks); });
}

Error CUDAAPI cudaDeviceSetSharedMemConfig(int banks) {
  return serve([&] { return cuCtxSetSharedMemConfig(banks); });
}

Error CUDAAPI cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve([&] { return cuCtxGetStreamPriorityRange(least, greatest); });
}

Error CUDAAPI cudaGetDriverEntryPointByVersion(const char* name, void** function, int version,
                                               uint64_t flags, int* status) {
  return serve<Needs::Driver>(
      [&] { return cuGetProcAddress_v2(name, function, version, flags, status); });
}

Error CUDAAPI cudaGetDriverEntryPoint(const char* name, void** function, uint64_t flags,
                                      int* status) {
  return cudaGetDriverEntryPointByVersion(name, function, kRuntimeVersion, flags, status);
}

// As with CUDA when no profiler is attached, there is nothing to start or stop.
Error CUDAAPI cudaProfilerStart() {
  return serve([] {});
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
