#pragma once

#include "runtime/cuda/cudart/call.h"

// A program registers its kernels and variables when it starts. After that, it refers to each by
// the address of a placeholder in its own code: a stub for a kernel, or a shadow for a variable. A
// module is loaded into the current context when one of its symbols is first needed.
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
