// The part of CUDA C that the benchmark uses, for nvcc and for Clang without the CUDA headers.
#pragma once

#ifndef __NVCC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#include <__clang_cuda_builtin_vars.h>
#endif

#define KERNEL extern "C" __global__ void
#define DEVICE static __device__ inline

using Word = unsigned;
using Handle = unsigned long long;

struct alignas(16) Vec4 {
  float x, y, z, w;
};

struct alignas(16) Word4 {
  Word x, y, z, w;
};

DEVICE int globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

DEVICE Vec4 operator-(Vec4 a, Vec4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, 0}; }
DEVICE float lengthSquared(Vec4 a) { return a.x * a.x + a.y * a.y + a.z * a.z; }

DEVICE float squareRoot(float x) {
  asm("sqrt.rn.f32 %0, %0;" : "+f"(x));
  return x;
}

DEVICE float inverseRoot(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

#ifdef __NVCC__
DEVICE Word addAtomically(Word* to, Word x) { return atomicAdd(to, x); }
DEVICE float addAtomically(float* to, float x) { return atomicAdd(to, x); }
DEVICE Word countBits(Word x) { return __popc(x); }
#else
DEVICE Word addAtomically(Word* to, Word x) { return __nvvm_atom_add_gen_i((int*)to, x); }
DEVICE float addAtomically(float* to, float x) { return __nvvm_atom_add_gen_f(to, x); }
DEVICE Word countBits(Word x) { return __builtin_popcount(x); }
#endif

DEVICE Word shuffleUp(Word x, int lanes) {
  asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(x) : "r"(lanes));
  return x;
}

DEVICE Word shuffleDown(Word x, int lanes) {
  asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(lanes));
  return x;
}

DEVICE Word ballot(Word vote) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "+r"(vote));
  return vote;
}

DEVICE float sample(Handle texture, float x, float y, float z) {
  Vec4 texel;
  asm("tex.3d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
      : "=f"(texel.x), "=f"(texel.y), "=f"(texel.z), "=f"(texel.w)
      : "l"(texture), "f"(x), "f"(y), "f"(z));
  return texel.x;
}

DEVICE void store(Handle surface, int x, int y, int z, float value) {
  asm volatile("sust.b.3d.b32.trap [%0, {%1, %2, %3, %3}], {%4};"
               :
               : "l"(surface), "r"(4 * x), "r"(y), "r"(z), "f"(value));
}
