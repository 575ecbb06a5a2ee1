#pragma once

#include "runtime/cuda/cudart/call.h"

// A program registers its kernels and variables as it starts, and then names each by an address of
// its own. A module is loaded into the current context when something of it is first needed.
namespace ptxvk::cuda::cudart {

/// Throws if there is no such kernel.
Handle functionOf(const void* stub);

struct Symbol {
  DevicePointer start;
  size_t size;
};

/// Throws if there is no such variable.
Symbol symbolOf(const void* shadow);

struct TextureSymbol {
  Handle reference;
  /// Integers are read as floats from 0 to 1.
  bool readsNormalized;
};

/// Throws if there is no such texture reference.
TextureSymbol textureOf(const void* shadow);
/// The same for a surface reference.
Handle surfaceOf(const void* shadow);

}  // namespace ptxvk::cuda::cudart
