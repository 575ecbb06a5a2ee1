// The source of cloth.ptx, in the style of 2010: 32-bit pointers, a texture reference and constant
// memory. To rebuild it, with Clang 14 and no CUDA toolkit:
//
//   clang++ --target=i386-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -std=c++17 \
//       --cuda-gpu-arch=sm_30 -ffp-contract=off -fno-unroll-loops -O2 -S cloth.cu -o cloth.ptx

#include <__clang_cuda_builtin_vars.h>

#include "cloth.h"

#define KERNEL extern "C" __attribute__((global)) void

using cloth::Point;

template <class T, int Dimensions, int Mode>
struct __attribute__((device_builtin_texture_type)) texture {
  int unused;
};

texture<float, 1, 0> positionTex;
__attribute__((constant)) cloth::Settings settings;

KERNEL advance(Point* positions, Point* previous) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= settings.side * settings.side) return;
  Point now = positions[i];
  positions[i] = cloth::advanced(settings, now, previous[i]);
  previous[i] = now;
}

KERNEL relax(Point* result) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= settings.side * settings.side) return;
  result[i] = cloth::relaxed(settings, i % settings.side, i / settings.side, [](int index) {
    Point p;
    asm("tex.1d.v4.f32.s32 {%0, %1, %2, %3}, [positionTex, {%4}];"
        : "=f"(p.x), "=f"(p.y), "=f"(p.z), "=f"(p.unused)
        : "r"(index));
    return p;
  });
}
