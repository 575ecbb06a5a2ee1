#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/cuda/attributes.h"
#include "runtime/cuda/results.h"

#ifdef _WIN32
#define CUDAAPI __stdcall
#else
#define CUDAAPI
#endif

// The binary interface of CUDA's driver, with our own names for its types. Only the functions that
// other source files call are declared here; `driver/exports.txt` lists them all.
namespace ptxvk::cuda {

inline constexpr int kDriverVersion = 13000;
inline constexpr uint32_t kAddressSize = 8 * sizeof(void*);

/// A context, module, function, stream, event, array or reference.
enum class Handle : uintptr_t {};
using DevicePointer = uintptr_t;

/// Enumerations that callers pass are plain integers, since any value may arrive.
enum MemoryType : int { kHostMemory = 1, kDeviceMemory, kArrayMemory, kUnifiedMemory };
enum ResourceType : int { kArrayResource, kMipmapResource, kLinearResource, kPitchedResource };
enum ArrayFormat : int { kU8 = 1, kU16, kU32, kS8 = 8, kS16, kS32, kF16 = 16, kF32 = 32 };
enum ArrayFlags : unsigned { kLayered = 1, kHasSurface = 2, kCube = 4, kGathers = 8 };
enum TextureFlags : unsigned {
  kReadsIntegers = 1,
  kNormalizedCoordinates = 2,
  kSrgb = 16,
  kBlendsLevelsFully = 32,
  kSeamless = 64
};
enum PointerAttribute : int {
  kPointerContext = 1,
  kPointerMemoryType,
  kPointerOnDevice,
  kPointerOnHost,
  kPointerIsManaged = 8,
  kPointerDevice,
  kPointerRangeStart = 11,
  kPointerRangeSize,
};

struct CopySide2D {
  size_t xBytes, y;
  MemoryType type;
  const void* host;
  DevicePointer device;
  Handle array;
  size_t pitch;
};

struct Copy2D {
  CopySide2D from, to;
  size_t widthBytes, height;
};

struct CopySide {
  size_t xBytes, y, z, level;
  MemoryType type;
  const void* host;
  DevicePointer device;
  Handle array;
  void* reserved;
  size_t pitch, rowsPerSlice;
};

struct Copy3D {
  CopySide from, to;
  size_t widthBytes, height, depth;
};

struct Texel {
  ArrayFormat format;
  unsigned channels;
};

struct Array2D {
  size_t width, height;
  Texel texel;
};

/// The size is 0 along an axis that the array does not have. For a layered array or a cube, the
/// depth is the number of layers or faces.
struct Array3D {
  size_t width, height, depth;
  Texel texel;
  unsigned flags;
};

/// A resource description. The driver's and the runtime's differ only in how they describe a texel.
template <typename TexelType>
struct ResourceOf {
  struct Memory {
    DevicePointer start;
    TexelType texel;
    /// In bytes for a linear resource, which has no height or pitch.
    size_t width, height, pitch;
  };

  ResourceType type;
  union {
    int reserved[32];
    Handle array;
    Memory memory;
  };
  unsigned flags;
};
using Resource = ResourceOf<Texel>;

struct Sampler {
  std::array<int, 3> addressModes;
  int filterMode;
  unsigned flags;
  unsigned anisotropy;
  int mipmapFilterMode;
  float levelBias, lowestLevel, highestLevel;
  std::array<float, 4> border;
  int reserved[12];

  bool operator==(const Sampler&) const = default;
};

/// The driver API and the runtime API use the same layout for this.
struct ResourceView {
  /// 0 keeps the array's own format. The next numbers are each of `kViewFormats` with 1, 2 and 4
  /// channels, and the compressed formats come after those.
  int format;
  size_t width, height, depth;
  unsigned firstLevel, lastLevel, firstLayer, lastLayer;
  unsigned reserved[16];
};
inline constexpr std::array kViewFormats{kU8, kS8, kU16, kS16, kU32, kS32, kF16, kF32};

struct Dim3 {
  unsigned x, y, z;
};

struct LaunchAttribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

inline constexpr LaunchAttribute kCooperativeLaunch{2, {1}};

struct LaunchConfiguration {
  Dim3 grid, block;
  unsigned sharedBytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attributeCount;
};

/// The keys in a launch's `extra`.
enum LaunchKey : uintptr_t { kEndOfExtra, kPackedArguments, kPackedSize };

using HostFunction = void(CUDAAPI*)(void* data);
using StreamCallback = void(CUDAAPI*)(Handle stream, Result status, void* data);

extern "C" {

Result CUDAAPI cuInit(unsigned flags);
Result CUDAAPI cuDeviceGetCount(int* count);
Result CUDAAPI cuDeviceGet(int* device, int ordinal);
Result CUDAAPI cuDeviceGetName(char* name, int size, int device);
Result CUDAAPI cuDeviceGetUuid(void* uuid, int device);
Result CUDAAPI cuDeviceGetAttribute(int* value, Attribute attribute, int device);
Result CUDAAPI cuDeviceTotalMem_v2(size_t* bytes, int device);
Result CUDAAPI cuDeviceCanAccessPeer(int* can, int device, int peer);
Result CUDAAPI cuGetErrorName(Result result, const char** name);
Result CUDAAPI cuGetErrorString(Result result, const char** meaning);
Result CUDAAPI cuGetProcAddress_v2(const char* name, void** function, int version, uint64_t flags,
                                   int* status);

Result CUDAAPI cuDevicePrimaryCtxRetain(Handle* context, int device);
Result CUDAAPI cuDevicePrimaryCtxRelease_v2(int device);
Result CUDAAPI cuDevicePrimaryCtxReset_v2(int device);
Result CUDAAPI cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags);
Result CUDAAPI cuCtxCreate_v2(Handle* context, unsigned flags, int device);
Result CUDAAPI cuCtxDestroy_v2(Handle context);
Result CUDAAPI cuCtxGetCurrent(Handle* context);
Result CUDAAPI cuCtxSetCurrent(Handle context);
Result CUDAAPI cuCtxPushCurrent_v2(Handle context);
Result CUDAAPI cuCtxPopCurrent_v2(Handle* context);
Result CUDAAPI cuCtxGetId(Handle context, uint64_t* id);
Result CUDAAPI cuCtxGetFlags(unsigned* flags);
Result CUDAAPI cuCtxSynchronize();
Result CUDAAPI cuCtxGetLimit(size_t* value, int limit);
Result CUDAAPI cuCtxSetLimit(int limit, size_t value);
Result CUDAAPI cuCtxGetCacheConfig(int* preference);
Result CUDAAPI cuCtxSetCacheConfig(int preference);
Result CUDAAPI cuCtxGetSharedMemConfig(int* banks);
Result CUDAAPI cuCtxSetSharedMemConfig(int banks);
Result CUDAAPI cuCtxGetStreamPriorityRange(int* least, int* greatest);

Result CUDAAPI cuModuleLoadData(Handle* module, const void* image);
Result CUDAAPI cuModuleUnload(Handle module);
Result CUDAAPI cuModuleGetFunction(Handle* function, Handle module, const char* name);
Result CUDAAPI cuModuleGetGlobal_v2(DevicePointer* pointer, size_t* bytes, Handle module,
                                    const char* name);
Result CUDAAPI cuFuncGetAttribute(int* value, KernelAttribute attribute, Handle function);
Result CUDAAPI cuFuncSetAttribute(Handle function, KernelAttribute attribute, int value);
Result CUDAAPI cuFuncSetCacheConfig(Handle function, int preference);
Result CUDAAPI cuFuncSetSharedMemConfig(Handle function, int banks);
Result CUDAAPI cuFuncGetName(const char** name, Handle function);
Result CUDAAPI cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Handle function,
                                                           int threads, size_t sharedBytes);
Result CUDAAPI cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                              unsigned blockX, unsigned blockY, unsigned blockZ,
                              unsigned sharedBytes, Handle stream, void** arguments, void** extra);
Result CUDAAPI cuLaunchKernelEx(const LaunchConfiguration* configuration, Handle function,
                                void** arguments, void** extra);

Result CUDAAPI cuMemGetInfo_v2(size_t* unused, size_t* total);
Result CUDAAPI cuMemAlloc_v2(DevicePointer* pointer, size_t bytes);
Result CUDAAPI cuMemAllocPitch_v2(DevicePointer* pointer, size_t* pitch, size_t widthBytes,
                                  size_t height, unsigned elementBytes);
Result CUDAAPI cuMemAllocManaged(DevicePointer* pointer, size_t bytes, unsigned flags);
Result CUDAAPI cuMemAllocAsync(DevicePointer* pointer, size_t bytes, Handle stream);
Result CUDAAPI cuMemFree_v2(DevicePointer pointer);
Result CUDAAPI cuMemFreeAsync(DevicePointer pointer, Handle stream);
Result CUDAAPI cuMemGetAddressRange_v2(DevicePointer* start, size_t* bytes, DevicePointer pointer);
Result CUDAAPI cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags);
Result CUDAAPI cuMemFreeHost(void* pointer);
Result CUDAAPI cuMemHostGetDevicePointer_v2(DevicePointer* onDevice, void* pointer, unsigned flags);
Result CUDAAPI cuMemHostGetFlags(unsigned* flags, void* pointer);
Result CUDAAPI cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags);
Result CUDAAPI cuMemHostUnregister(void* pointer);
Result CUDAAPI cuMemAdvise(DevicePointer pointer, size_t bytes, int advice, int device);
Result CUDAAPI cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes,
                                      void** values, DevicePointer pointer);

Result CUDAAPI cuMemcpyHtoD_v2(DevicePointer to, const void* from, size_t bytes);
Result CUDAAPI cuMemcpyDtoH_v2(void* to, DevicePointer from, size_t bytes);
Result CUDAAPI cuMemcpy3D_v2(const Copy3D* copy);
Result CUDAAPI cuMemcpy3DAsync_v2(const Copy3D* copy, Handle stream);
Result CUDAAPI cuMemsetD2D8_v2(DevicePointer to, size_t pitch, uint8_t value, size_t width,
                               size_t height);
Result CUDAAPI cuMemsetD2D8Async(DevicePointer to, size_t pitch, uint8_t value, size_t width,
                                 size_t height, Handle stream);

Result CUDAAPI cuStreamCreateWithPriority(Handle* stream, unsigned flags, int priority);
Result CUDAAPI cuStreamDestroy_v2(Handle stream);
Result CUDAAPI cuStreamQuery(Handle stream);
Result CUDAAPI cuStreamSynchronize(Handle stream);
Result CUDAAPI cuStreamWaitEvent(Handle stream, Handle event, unsigned flags);
Result CUDAAPI cuStreamGetFlags(Handle stream, unsigned* flags);
Result CUDAAPI cuStreamGetPriority(Handle stream, int* priority);
Result CUDAAPI cuStreamGetId(Handle stream, uint64_t* id);
Result CUDAAPI cuStreamIsCapturing(Handle stream, int* status);
Result CUDAAPI cuStreamAddCallback(Handle stream, StreamCallback callback, void* data,
                                   unsigned flags);
Result CUDAAPI cuLaunchHostFunc(Handle stream, HostFunction function, void* data);
Result CUDAAPI cuEventCreate(Handle* event, unsigned flags);
Result CUDAAPI cuEventDestroy_v2(Handle event);
Result CUDAAPI cuEventRecordWithFlags(Handle event, Handle stream, unsigned flags);
Result CUDAAPI cuEventQuery(Handle event);
Result CUDAAPI cuEventSynchronize(Handle event);
Result CUDAAPI cuEventElapsedTime(float* milliseconds, Handle start, Handle end);

Result CUDAAPI cuArray3DCreate_v2(Handle* array, const Array3D* description);
Result CUDAAPI cuArray3DGetDescriptor_v2(Array3D* description, Handle array);
Result CUDAAPI cuArrayDestroy(Handle array);
Result CUDAAPI cuMipmappedArrayCreate(Handle* mipmap, const Array3D* description, unsigned levels);
Result CUDAAPI cuMipmappedArrayGetLevel(Handle* array, Handle mipmap, unsigned level);
Result CUDAAPI cuMipmappedArrayDestroy(Handle mipmap);
Result CUDAAPI cuTexObjectCreate(uint64_t* texture, const Resource* resource,
                                 const Sampler* sampler, const ResourceView* view);
Result CUDAAPI cuModuleGetTexRef(Handle* reference, Handle module, const char* name);
Result CUDAAPI cuTexRefSetAddress_v2(size_t* offset, Handle reference, DevicePointer start,
                                     size_t bytes);
Result CUDAAPI cuTexRefSetAddress2D_v3(Handle reference, const Array2D* layout, DevicePointer start,
                                       size_t pitch);
Result CUDAAPI cuTexRefSetArray(Handle reference, Handle array, unsigned flags);
Result CUDAAPI cuTexRefSetMipmappedArray(Handle reference, Handle mipmap, unsigned flags);
Result CUDAAPI cuTexRefSetAddressMode(Handle reference, unsigned axis, int mode);
Result CUDAAPI cuTexRefSetFilterMode(Handle reference, int mode);
Result CUDAAPI cuTexRefSetMipmapFilterMode(Handle reference, int mode);
Result CUDAAPI cuTexRefSetMipmapLevelBias(Handle reference, float bias);
Result CUDAAPI cuTexRefSetMipmapLevelClamp(Handle reference, float lowest, float highest);
Result CUDAAPI cuModuleGetSurfRef(Handle* reference, Handle module, const char* name);
Result CUDAAPI cuSurfRefSetArray(Handle reference, Handle array, unsigned flags);
Result CUDAAPI cuTexRefSetFormat(Handle reference, ArrayFormat format, unsigned channels);
Result CUDAAPI cuTexRefSetFlags(Handle reference, unsigned flags);
Result CUDAAPI cuTexObjectDestroy(uint64_t texture);
Result CUDAAPI cuSurfObjectCreate(uint64_t* surface, const Resource* resource);
Result CUDAAPI cuSurfObjectDestroy(uint64_t surface);

}  // extern "C"

}  // namespace ptxvk::cuda
