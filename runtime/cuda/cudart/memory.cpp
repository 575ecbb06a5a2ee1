#include <bit>

#include "runtime/cuda/cudart/call.h"

namespace ptxvk::cuda::cudart {
namespace {

/// Unlike the driver, the runtime accepts an allocation of 0 bytes.
template <typename Allocate>
Result allocate(DevicePointer* pointer, size_t bytes, const Allocate& fromDriver) {
  at(pointer) = 0;
  return bytes == 0 ? Result::Success : fromDriver();
}

Result allocateRows(DevicePointer* pointer, size_t* pitch, size_t widthBytes, size_t height) {
  at(pitch) = 0;
  return allocate(pointer, height == 0 ? 0 : widthBytes, [&] {
    return cuMemAllocPitch_v2(pointer, pitch, widthBytes, height, sizeof(uint32_t));
  });
}

}  // namespace

extern "C" {

Error CUDAAPI cudaMemGetInfo(size_t* unused, size_t* total) {
  return serve([&] { return cuMemGetInfo_v2(unused, total); });
}

Error CUDAAPI cudaMalloc(DevicePointer* pointer, size_t bytes) {
  return serve(
      [&] { return allocate(pointer, bytes, [&] { return cuMemAlloc_v2(pointer, bytes); }); });
}

Error CUDAAPI cudaMallocManaged(DevicePointer* pointer, size_t bytes, unsigned flags) {
  return serve([&] {
    return allocate(pointer, bytes, [&] { return cuMemAllocManaged(pointer, bytes, flags); });
  });
}

Error CUDAAPI cudaMallocAsync(DevicePointer* pointer, size_t bytes, Handle stream) {
  return serve([&] { return cuMemAllocAsync(pointer, bytes, stream); });
}

Error CUDAAPI cudaMallocPitch(DevicePointer* pointer, size_t* pitch, size_t widthBytes,
                              size_t height) {
  return serve([&] { return allocateRows(pointer, pitch, widthBytes, height); });
}

Error CUDAAPI cudaMalloc3D(PitchedPointer* memory, Size3 size) {
  return serve([&] {
    require(size.z == 0 || size.y <= SIZE_MAX / size.z, "the size is too large",
            Result::OutOfMemory);
    DevicePointer start = 0;
    size_t pitch = 0;
    PitchedPointer& result = at(memory);
    check(allocateRows(&start, &pitch, size.x, size.y * size.z));
    result = {std::bit_cast<void*>(start), pitch, size.x, size.y};
  });
}

Error CUDAAPI cudaFree(DevicePointer pointer) {
  return serve([&] { return cuMemFree_v2(pointer); });
}

Error CUDAAPI cudaFreeAsync(DevicePointer pointer, Handle stream) {
  return serve([&] { return cuMemFreeAsync(pointer, stream); });
}

Error CUDAAPI cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return serve([&] { return cuMemHostAlloc(pointer, bytes, flags); });
}

Error CUDAAPI cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, 0);
}

Error CUDAAPI cudaFreeHost(void* pointer) {
  return serve([&] { return cuMemFreeHost(pointer); });
}

Error CUDAAPI cudaHostGetDevicePointer(DevicePointer* onDevice, void* pointer, unsigned flags) {
  return serve([&] { return cuMemHostGetDevicePointer_v2(onDevice, pointer, flags); });
}

Error CUDAAPI cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve([&] { return cuMemHostGetFlags(flags, pointer); });
}

Error CUDAAPI cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return serve([&] { return cuMemHostRegister_v2(pointer, bytes, flags); });
}

Error CUDAAPI cudaHostUnregister(void* pointer) {
  return serve([&] { return cuMemHostUnregister(pointer); });
}

// This also implements `cudaMemPrefetchAsync`. Both are only hints. The parameter that names the
// destination changed its type in CUDA 13, so only the memory range is read.
Error CUDAAPI cudaMemAdvise(DevicePointer pointer, size_t bytes, int, int) {
  return serve([&] { return cuMemAdvise(pointer, bytes, 0, 0); });
}

Error CUDAAPI cudaStreamAttachMemAsync(Handle, DevicePointer pointer, size_t bytes, unsigned) {
  return serve([&] { return cuMemAdvise(pointer, bytes, 0, 0); });
}

Error CUDAAPI cudaPointerGetAttributes(PointerAttributes* attributes, DevicePointer pointer) {
  return serve([&] {
    constexpr int kManaged = 3;
    constexpr int kNoDevice = -2;
    constexpr PointerAttribute kWanted[] = {kPointerMemoryType, kPointerOnDevice, kPointerOnHost,
                                            kPointerIsManaged};
    PointerAttributes& found = at(attributes);
    int isManaged = 0;
    void* values[] = {&found.type, &found.onDevice, &found.onHost, &isManaged};
    check(cuPointerGetAttributes(std::size(kWanted), kWanted, values, pointer));
    found.device = found.type == 0 ? kNoDevice : 0;
    if (kRuntimeVersion < 10000) {
      require(found.type != 0, "no allocation holds that address");
      found.isManaged = isManaged;
    } else if (isManaged != 0) {
      found.type = kManaged;
    } else if (found.type == 0) {
      found.onHost = std::bit_cast<void*>(pointer);
    }
  });
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
