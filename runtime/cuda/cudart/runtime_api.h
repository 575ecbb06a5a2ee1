#pragma once

#include "runtime/cuda/driver_api.h"

// The binary interface of CUDA's runtime, under our own names. Its streams, events and arrays are
// the driver's. `exports.txt` lists its functions.
namespace ptxvk::cuda::cudart {

/// A `Result`, as this version of the runtime numbers it.
using Error = int;

enum Direction : int { kHostToHost, kHostToDevice, kDeviceToHost, kDeviceToDevice, kAnyDirection };

struct Channels {
  enum Kind : int { kSigned, kUnsigned, kFloat, kNone };

  int x, y, z, w;
  Kind kind;

  bool operator==(const Channels&) const = default;
};

struct Size3 {
  size_t x, y, z;
};

struct PitchedPointer {
  void* start;
  size_t pitch, widthBytes, height;
};

/// If an array takes part in the copy, its x position and the copy's width are in texels. Otherwise
/// they are in bytes.
struct BoxCopy {
  struct Side {
    Handle array;
    Size3 position;
    PitchedPointer memory;
  };

  Side from, to;
  Size3 size;
  Direction direction;
};

struct LevelSettings {
  unsigned anisotropy;
  int filterMode;
  float bias, lowest, highest;
};

struct TextureSettings {
  std::array<int, 3> addressModes;
  int filterMode;
  int readsNormalized;
  int isSrgb;
  std::array<float, 4> border;
  int hasNormalizedCoordinates;
  LevelSettings levels;
  /// These two members exist only since CUDA 12.
  int blendsLevelsFully, isSeamless;
};

/// The first members of the structure that a program has for each texture reference.
struct ReferenceSettings {
  int hasNormalizedCoordinates;
  int filterMode;
  std::array<int, 3> addressModes;
  Channels channels;
  int isSrgb;
  LevelSettings levels;
};

struct KernelAttributes {
  size_t sharedBytes, constantBytes, localBytes;
  int threadsPerBlock, registers, ptxVersion, binaryVersion, cachesGlobals;
  int dynamicSharedBytes, sharedCarveout;
  /// Since CUDA 12.
  std::array<int, 6> clusters;
};

struct PointerAttributes {
  int type, device;
  void* onDevice;
  void* onHost;
  /// Only before CUDA 10.
  int isManaged;
};

struct Launch {
  Dim3 grid, block;
  size_t sharedBytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attributeCount;
};

}  // namespace ptxvk::cuda::cudart
