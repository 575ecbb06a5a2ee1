#pragma once

#include "runtime/cuda/cudart/runtime_api.h"

// What the tests call beyond `driver_api.h`, declared as a program would see it.
namespace ptxvk::cuda {

extern "C" {

Result CUDAAPI cuCtxDetach(Handle context);
Result CUDAAPI cuCtxGetDevice(int* device);
Result CUDAAPI cuCtxGetDevice_v2(int* device, Handle context);
Result CUDAAPI cuCtxSynchronize_v2(Handle context);
Result CUDAAPI cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* isActive);
Result CUDAAPI cuModuleLoadDataEx(Handle* module, const void* image, unsigned count,
                                  const int* keys, void** values);
Result CUDAAPI cuTexRefSetBorderColor(Handle reference, const float* color);
Result CUDAAPI cuMemcpyDtoD_v2(DevicePointer to, DevicePointer from, size_t bytes);
Result CUDAAPI cuMemcpyHtoDAsync_v2(DevicePointer to, const void* from, size_t bytes,
                                    Handle stream);
Result CUDAAPI cuMemcpyDtoHAsync_v2(void* to, DevicePointer from, size_t bytes, Handle stream);
Result CUDAAPI cuMemsetD8_v2(DevicePointer to, uint8_t value, size_t count);
Result CUDAAPI cuMemsetD16_v2(DevicePointer to, uint16_t value, size_t count);
Result CUDAAPI cuMemsetD32_v2(DevicePointer to, uint32_t value, size_t count);
Result CUDAAPI cuFuncSetBlockShape(Handle function, unsigned x, unsigned y, unsigned z);
Result CUDAAPI cuParamSetv(Handle function, unsigned offset, const void* value, unsigned bytes);
Result CUDAAPI cuParamSeti(Handle function, unsigned offset, unsigned value);
Result CUDAAPI cuLaunchGrid(Handle function, unsigned width, unsigned height);
Result CUDAAPI cuGraphCreate(void** graph, unsigned flags);
Result CUDAAPI cuGetExportTable(const void** table, const void* id);
}

namespace cudart {

extern "C" {

void* CUDAAPI __cudaRegisterFatBinary(const void* image);
void CUDAAPI __cudaUnregisterFatBinary(void* binary);
void CUDAAPI __cudaRegisterFunction(void* binary, const void* stub, const char*, const char* name,
                                    int, void*, void*, void*, void*, void*);
void CUDAAPI __cudaRegisterVar(void* binary, const void* shadow, const char*, const char* name, int,
                               size_t, int, int);
void CUDAAPI __cudaRegisterManagedVar(void* binary, int** address, const char*, const char* name,
                                      int, size_t, int, int);
char CUDAAPI __cudaInitModule(void* binary);
Error CUDAAPI __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t sharedBytes, Handle stream);
Error CUDAAPI __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* sharedBytes,
                                         Handle* stream);
Error CUDAAPI cudaLaunchKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments,
                               size_t sharedBytes, Handle stream);
Error CUDAAPI cudaSetupArgument(const void* value, size_t size, size_t offset);
Error CUDAAPI cudaLaunch(const void* stub);
Error CUDAAPI cudaFuncGetAttributes(KernelAttributes* attributes, const void* stub);

Error CUDAAPI cudaGetLastError();
Error CUDAAPI cudaPeekAtLastError();
const char* CUDAAPI cudaGetErrorName(Error error);
Error CUDAAPI cudaRuntimeGetVersion(int* version);
Error CUDAAPI cudaSetDevice(int device);
Error CUDAAPI cudaGetDeviceProperties(void* properties, int device);
Error CUDAAPI cudaDeviceSynchronize();
Error CUDAAPI cudaDeviceReset();
Error CUDAAPI cudaStreamAddCallback(Handle stream, void(CUDAAPI* function)(Handle, Error, void*),
                                    void* data, unsigned flags);

Error CUDAAPI cudaMalloc(void** pointer, size_t bytes);
Error CUDAAPI cudaMallocHost(void** pointer, size_t bytes);
Error CUDAAPI cudaMallocManaged(void** pointer, size_t bytes, unsigned flags);
Error CUDAAPI cudaMalloc3D(PitchedPointer* memory, Size3 size);
Error CUDAAPI cudaFree(void* pointer);
Error CUDAAPI cudaPointerGetAttributes(PointerAttributes* attributes, const void* pointer);
Error CUDAAPI cudaMemcpy(void* to, const void* from, size_t bytes, Direction direction);
Error CUDAAPI cudaMemcpyToSymbol(const void* to, const void* from, size_t bytes, size_t offset,
                                 Direction direction);
Error CUDAAPI cudaMemcpyToArray(Handle to, size_t x, size_t y, const void* from, size_t bytes,
                                Direction direction);
Error CUDAAPI cudaMemcpy3D(const BoxCopy* box);
Error CUDAAPI cudaMemset3D(PitchedPointer to, int value, Size3 size);

Channels CUDAAPI cudaCreateChannelDesc(int x, int y, int z, int w, Channels::Kind kind);
Error CUDAAPI cudaMalloc3DArray(Handle* array, const Channels* channels, Size3 size,
                                unsigned flags);
Error CUDAAPI cudaMallocMipmappedArray(Handle* mipmap, const Channels* channels, Size3 size,
                                       unsigned levels, unsigned flags);
Error CUDAAPI cudaGetMipmappedArrayLevel(Handle* array, Handle mipmap, unsigned level);
Error CUDAAPI cudaFreeMipmappedArray(Handle mipmap);
void CUDAAPI __cudaRegisterTexture(void* binary, const void* shadow, const void*, const char* name,
                                   int, int readsNormalized, int);
void CUDAAPI __cudaRegisterSurface(void* binary, const void* shadow, const void*, const char* name,
                                   int, int);
Error CUDAAPI cudaBindTexture2D(size_t* offset, const ReferenceSettings* shadow, const void* start,
                                const Channels* channels, size_t width, size_t height,
                                size_t pitch);
Error CUDAAPI cudaBindTextureToArray(const ReferenceSettings* shadow, Handle array,
                                     const Channels* channels);
Error CUDAAPI cudaBindTextureToMipmappedArray(const ReferenceSettings* shadow, Handle mipmap,
                                              const Channels* channels);
Error CUDAAPI cudaBindSurfaceToArray(const void* shadow, Handle array, const Channels* channels);
Error CUDAAPI cudaCreateTextureObject(uint64_t* texture, const ResourceOf<Channels>* resource,
                                      const TextureSettings* settings, const ResourceView* view);
Error CUDAAPI cudaDestroyTextureObject(uint64_t texture);
Error CUDAAPI cudaGraphicsGLRegisterBuffer(void** resource, unsigned buffer, unsigned flags);
}

}  // namespace cudart
}  // namespace ptxvk::cuda
