// The test core's three modules. The build defines SORT, FLUID or CLOTH, and needs no CUDA toolkit.
#include "model.h"

#define KERNEL extern "C" __attribute__((global)) void

MODEL int threadInBlock() { return __nvvm_read_ptx_sreg_tid_x(); }
MODEL int threadInGrid() {
  return __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + threadInBlock();
}

#ifdef SORT

extern __attribute__((shared)) volatile int scratch[];

// The lanes of a warp count on running in step: no barrier separates their stores from their loads.
// Zeros lie before each warp's slots.
MODEL int sumUpTo(int value, volatile int* slot) {
  *slot = value;
  for (int distance = 1; distance < 32; distance *= 2) *slot = value += slot[-distance];
  return value;
}

// A radix sort of one block's keys, a bit at a time, which also says where each came from.
KERNEL sortKeys(int* keys, int* order) {
  constexpr int kWarps = kParticles / 32;
  const int thread = threadInBlock(), warp = thread / 32, lane = thread % 32;
  volatile int* const slot = scratch + warp * 64 + 32 + lane;
  volatile int* const totals = scratch + kWarps * 64 + 32;
  volatile int* const exchange = totals + 32;
  slot[-32] = 0;
  if (warp == 0) totals[lane - 32] = 0;
  int entry = keys[thread] * kParticles + thread;
  for (int bit = 0; bit < kCellBits; ++bit) {
    const int isSet = entry / kParticles >> bit & 1;
    const int inWarp = sumUpTo(isSet, slot);
    if (lane == 31) totals[warp] = inWarp;
    __syncthreads();
    if (thread < kWarps) sumUpTo(totals[thread], totals + thread);
    __syncthreads();
    const int setBefore = totals[warp - 1] + inWarp - isSet;
    exchange[isSet ? kParticles - totals[kWarps - 1] + setBefore : thread - setBefore] = entry;
    __syncthreads();
    entry = exchange[thread];
  }
  keys[thread] = entry / kParticles;
  order[thread] = entry % kParticles;
}

#else

template <typename Texel, int Dimensions, int ReadMode>
struct __attribute__((device_builtin_texture_type)) Texture {};

__attribute__((used)) Texture<Vector, 1, 0> positionTexture;
__attribute__((constant)) Parameters parameters;

MODEL Vector positionAt(int index) {
  Vector texel;
  asm("tex.1d.v4.f32.s32 {%0, %1, %2, %3}, [positionTexture, {%4}];"
      : "=f"(texel.x), "=f"(texel.y), "=f"(texel.z), "=f"(texel.w)
      : "r"(index));
  return texel;
}

#endif

#ifdef FLUID

__attribute__((used)) Texture<int, 1, 0> orderTexture;

MODEL int particleRanked(int rank) {
  int texel[4];
  asm("tex.1d.v4.s32.s32 {%0, %1, %2, %3}, [orderTexture, {%4}];"
      : "=r"(texel[0]), "=r"(texel[1]), "=r"(texel[2]), "=r"(texel[3])
      : "r"(rank));
  return texel[0];
}

KERNEL findCells(int* keys) { keys[threadInGrid()] = cellOf(positionAt(threadInGrid())); }

KERNEL findStarts(const int* keys, int* starts) {
  const int rank = threadInGrid();
  for (int cell = rank == 0 ? 0 : keys[rank - 1] + 1; cell <= keys[rank]; ++cell)
    starts[cell] = rank;
  for (int cell = keys[rank] + 1; rank == kParticles - 1 && cell <= 1 << kCellBits; ++cell)
    starts[cell] = kParticles;
}

KERNEL stepFluid(Vector* before, const int* starts) {
  const int index = threadInGrid();
  const Vector push = pressureOn(
      positionAt(index), parameters, [&](int cell) { return starts[cell]; },
      [](int rank) { return positionAt(particleRanked(rank)); });
  before[index] = advance(positionAt(index), before[index], push, parameters);
}

#endif

#ifdef CLOTH

KERNEL stepCloth(Vector* before) {
  const int index = threadInGrid();
  const Vector pull = tensionOn(index, parameters, [](int other) { return positionAt(other); });
  before[index] = advance(positionAt(index), before[index], pull, parameters);
}

#endif
