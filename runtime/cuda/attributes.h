#pragma once

// The numbers by which programs ask about a device or a kernel, in both APIs.
namespace ptxvk::cuda {

/// Some names stand for a run of consecutive attributes, such as x, y and z. The enumerator is then
/// the first of them.
enum class Attribute : int {
  ThreadsPerBlock = 1,
  BlockSize = 2,
  GridSize = 5,
  SharedPerBlock = 8,
  ConstantBytes = 9,
  WarpSize = 10,
  Pitch = 11,
  RegistersPerBlock = 12,
  ClockRate = 13,
  TextureAlignment = 14,
  Overlap = 15,
  Multiprocessors = 16,
  Timeout = 17,
  Integrated = 18,
  MapsHostMemory = 19,
  ComputeMode = 20,
  Texture1D = 21,
  Texture2D = 22,
  Texture3D = 24,
  Texture2DLayered = 27,
  SurfaceAlignment = 30,
  MemoryClockRate = 36,
  MemoryBusWidth = 37,
  CacheBytes = 38,
  ThreadsPerMultiprocessor = 39,
  UnifiedAddressing = 41,
  Texture1DLayered = 42,
  Texture2DGather = 45,
  Texture3DAlternate = 47,
  TexturePitchAlignment = 51,
  TextureCube = 52,
  TextureCubeLayered = 53,
  Surface1D = 55,
  Surface2D = 56,
  Surface3D = 58,
  Surface1DLayered = 61,
  Surface2DLayered = 63,
  SurfaceCube = 66,
  SurfaceCubeLayered = 67,
  Texture1DLinear = 69,
  Texture2DLinear = 70,
  Texture2DMipmapped = 73,
  Major = 75,
  Minor = 76,
  Texture1DMipmapped = 77,
  SharedPerMultiprocessor = 81,
  RegistersPerMultiprocessor = 82,
  ManagedMemory = 83,
  DoublePrecisionRatio = 87,
  ConcurrentManagedAccess = 89,
  CooperativeLaunch = 95,
  SharedPerBlockOptIn = 97,
  HostRegister = 99,
  BlocksPerMultiprocessor = 106,
  /// One past the last in CUDA 13.0.
  End = 148,
  /// An undocumented attribute. PhysX uses it to find which CUDA device is the GPU that nvapi has
  /// named.
  NvapiHandle = 0x20080402,
};

/// The value that identifies our one device in nvapi, both as a handle and as an id.
inline constexpr int kNvapiHandle = 0x100;

enum class KernelAttribute : int {
  ThreadsPerBlock,
  SharedBytes,
  ConstantBytes,
  LocalBytes,
  Registers,
  PtxVersion,
  BinaryVersion,
  CachesGlobals,
  DynamicSharedBytes,
  SharedCarveout,
  /// Those from here on are about clusters.
  FirstOfClusters,
  End = 16,
};

inline constexpr int kThreadsPerBlock = 1024;
inline constexpr int kBlockDepth = 64;
inline constexpr int kGridWidth = 0x7fffffff;
inline constexpr int kGridHeight = 65535;

}  // namespace ptxvk::cuda
