// The part of CUDA C that the physics kernels use, for clang without the CUDA headers and for nvcc.
#pragma once

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

#ifdef __NVCC__
#define SYNC ".sync"
#define MEMBERS ", 0xffffffff"
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#include <__clang_cuda_builtin_vars.h>
template <class T, int Dimensions, int Mode>
struct __attribute__((device_builtin_texture_type)) texture {
  int unused;
};
#define DECLARE_TEXREF(name) texture<float, 1, 0> name
#define SYNC ""
#define MEMBERS ""
#define atomicAdd(p, v) addAtomically(p, v)
#define atomicMin(p, v) __nvvm_atom_min_gen_i(p, v)
#define atomicMax(p, v) __nvvm_atom_max_gen_i(p, v)
#define atomicOr(p, v) __nvvm_atom_or_gen_i(p, v)
#define atomicInc(p, v) __nvvm_atom_inc_gen_ui(p, v)
#define atomicExch(p, v) __nvvm_atom_xchg_gen_i(p, v)
#define atomicCAS(p, expected, v) __nvvm_atom_cas_gen_i(p, expected, v)
#define __threadfence __nvvm_membar_gl
#define __syncthreads_or __nvvm_bar0_or
#define __syncthreads_count __nvvm_bar0_popc
#define __popc __builtin_popcount
#define __umul24 __nvvm_mul24_ui
#define __float_as_int __nvvm_bitcast_f2i
#define __int_as_float __nvvm_bitcast_i2f
#define fminf __builtin_fminf
#define fmaxf __builtin_fmaxf
#define fabsf __builtin_fabsf
#define floorf __builtin_floorf
#define sqrtf __builtin_sqrtf
static __device__ inline int addAtomically(int* p, int v) { return __nvvm_atom_add_gen_i(p, v); }
static __device__ inline uint addAtomically(uint* p, uint v) {
  return __nvvm_atom_add_gen_i((int*)p, v);
}
static __device__ inline float addAtomically(float* p, float v) {
  return __nvvm_atom_add_gen_f(p, v);
}
#endif

#define KERNEL extern "C" __global__ void
#define DEVICE static __device__ inline
#define NOINLINE __device__ __attribute__((noinline))

DEVICE int globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }
DEVICE int clampInt(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
DEVICE float clamp01(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

#define APPROXIMATE(name, op)                             \
  DEVICE float name(float x) {                            \
    float y;                                              \
    asm(op ".approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x)); \
    return y;                                             \
  }
APPROXIMATE(fastSqrt, "sqrt")
APPROXIMATE(fastRsqrt, "rsqrt")
APPROXIMATE(fastRcp, "rcp")
APPROXIMATE(fastExp2, "ex2")

#define SHUFFLE(name, mode, clamp)                                          \
  DEVICE int name(int x, int lane) {                                        \
    asm volatile("shfl" SYNC "." mode ".b32 %0, %0, %1, " clamp MEMBERS ";" \
                 : "+r"(x)                                                  \
                 : "r"(lane));                                              \
    return x;                                                               \
  }                                                                         \
  DEVICE float name(float x, int lane) { return __int_as_float(name(__float_as_int(x), lane)); }
SHUFFLE(shuffle, "idx", "31")
SHUFFLE(shuffleUp, "up", "0")
SHUFFLE(shuffleDown, "down", "31")
SHUFFLE(shuffleXor, "bfly", "31")

DEVICE uint voteBallot(int vote) {
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %0, 0; vote" SYNC ".ballot.b32 %0, p" MEMBERS "; }"
               : "+r"(vote));
  return vote;
}
#define VOTE(name, mode)                                                       \
  DEVICE int name(int vote) {                                                  \
    asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %0, 0; vote" SYNC "." mode \
                 ".pred q, p" MEMBERS "; selp.s32 %0, 1, 0, q; }"              \
                 : "+r"(vote));                                                \
    return vote;                                                               \
  }
VOTE(voteAny, "any")
VOTE(voteAll, "all")

struct Vec3 {
  float x, y, z;
};
struct __attribute__((aligned(16))) Vec4 {
  float x, y, z, w;
};

DEVICE Vec3 vec3(float x, float y, float z) {
  Vec3 v = {x, y, z};
  return v;
}
DEVICE Vec4 vec4(const Vec3& a, float w) {
  Vec4 v = {a.x, a.y, a.z, w};
  return v;
}
DEVICE Vec3 xyz(const Vec4& a) { return vec3(a.x, a.y, a.z); }
DEVICE Vec3 operator+(const Vec3& a, const Vec3& b) {
  return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}
DEVICE Vec3 operator-(const Vec3& a, const Vec3& b) {
  return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}
DEVICE Vec3 operator*(const Vec3& a, float s) { return vec3(a.x * s, a.y * s, a.z * s); }
DEVICE float dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE Vec3 cross(const Vec3& a, const Vec3& b) {
  return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
DEVICE Vec3 rotate(const Vec4& q, const Vec3& v) {
  Vec3 t = cross(xyz(q), v) * 2.0f;
  return v + t * q.w + cross(xyz(q), t);
}

// Each of these declares a module-scope texture reference and a function NAMEFetch that reads it.
#define TEXTURE_1D(name)                                         \
  DECLARE_TEXREF(name);                                          \
  DEVICE Vec4 name##Fetch(int i) {                               \
    Vec4 v;                                                      \
    asm("tex.1d.v4.f32.s32 {%0, %1, %2, %3}, [" #name ", {%4}];" \
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)             \
        : "r"(i));                                               \
    return v;                                                    \
  }
#define TEXTURE_1D_UINT(name)                                    \
  DECLARE_TEXREF(name);                                          \
  DEVICE uint name##Fetch(int i) {                               \
    uint x, y, z, w;                                             \
    asm("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [" #name ", {%4}];" \
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                     \
        : "r"(i));                                               \
    return x;                                                    \
  }
#define TEXTURE_3D(name)                                                     \
  DECLARE_TEXREF(name);                                                      \
  DEVICE float name##Fetch(const Vec3& p) {                                  \
    float x, y, z, w;                                                        \
    asm("tex.3d.v4.f32.f32 {%0, %1, %2, %3}, [" #name ", {%4, %5, %6, %6}];" \
        : "=f"(x), "=f"(y), "=f"(z), "=f"(w)                                 \
        : "f"(p.x), "f"(p.y), "f"(p.z));                                     \
    return x;                                                                \
  }
