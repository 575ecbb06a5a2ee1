// The kernels that the benchmark times. Every grid covers its data exactly. To rebuild the PTX:
//
//   nvcc -arch=compute_75 -ptx kernels.cu -o kernels.64.ptx
//   clang++ --target=i386-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -std=c++17 \
//       --cuda-gpu-arch=sm_70 -Xclang -target-feature -Xclang +ptx63 -O2 -S kernels.cu \
//       -o kernels.32.ptx

#include "prelude.h"

KERNEL stream(Vec4* out, const Vec4* xs, const Vec4* ys, float a) {
  const int i = globalId();
  const Vec4 x = xs[i], y = ys[i];
  out[i] = {a * x.x + y.x, a * x.y + y.y, a * x.z + y.z, a * x.w + y.w};
}

// Particles are sorted into a cube of cells that are one unit wide, as is their reach.
KERNEL gatherDensity(float* density, const Vec4* position, const int* cellStart, int side) {
  const int i = globalId();
  const Vec4 own = position[i];
  float sum = 0;
  for (int z = int(own.z) - 1; z <= int(own.z) + 1; ++z) {
    for (int y = int(own.y) - 1; y <= int(own.y) + 1; ++y) {
      for (int x = int(own.x) - 1; x <= int(own.x) + 1; ++x) {
        if (Word(x) >= Word(side) || Word(y) >= Word(side) || Word(z) >= Word(side)) continue;
        const int cell = (z * side + y) * side + x;
        for (int j = cellStart[cell], end = cellStart[cell + 1]; j < end; ++j) {
          const Vec4 other = position[j];
          const float squared = lengthSquared(other - own);
          if (squared >= 1) continue;
          const float gap = 1 - squareRoot(squared);
          sum += gap * gap * gap / other.w;
        }
      }
    }
  }
  density[i] = sum;
}

// A block of 16 by 16 threads computes 64 by 64 elements of c = a b.
KERNEL multiplyMatrices(Vec4* c, const Vec4* a, const Vec4* b, int n) {
  __shared__ Vec4 aTile[64][4], bTile[16][16];
  const int x = threadIdx.x, y = threadIdx.y, t = 16 * y + x, pitch = n / 4;
  Vec4 sum[4] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
    aTile[t / 4][t % 4] = a[(64 * blockIdx.y + t / 4) * pitch + k0 / 4 + t % 4];
    bTile[y][x] = b[(k0 + y) * pitch + 16 * blockIdx.x + x];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const Vec4 p = bTile[4 * k][x], q = bTile[4 * k + 1][x];
      const Vec4 r = bTile[4 * k + 2][x], s = bTile[4 * k + 3][x];
#pragma unroll
      for (int row = 0; row < 4; ++row) {
        const Vec4 f = aTile[4 * y + row][k];
        sum[row].x = sum[row].x + f.x * p.x + f.y * q.x + f.z * r.x + f.w * s.x;
        sum[row].y = sum[row].y + f.x * p.y + f.y * q.y + f.z * r.y + f.w * s.y;
        sum[row].z = sum[row].z + f.x * p.z + f.y * q.z + f.z * r.z + f.w * s.z;
        sum[row].w = sum[row].w + f.x * p.w + f.y * q.w + f.z * r.w + f.w * s.w;
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int row = 0; row < 4; ++row)
    c[(64 * blockIdx.y + 4 * y + row) * pitch + 16 * blockIdx.x + x] = sum[row];
}

KERNEL attractBodies(Vec4* force, const Vec4* body, int n) {
  __shared__ Vec4 tile[256];
  const Vec4 own = body[globalId()];
  Vec4 sum = {};
  for (int first = 0; first < n; first += 256) {
    tile[threadIdx.x] = body[first + threadIdx.x];
    __syncthreads();
#pragma unroll 32
    for (int j = 0; j < 256; ++j) {
      const Vec4 other = tile[j], d = other - own;
      const float inverse = inverseRoot(lengthSquared(d) + 0.01f);
      const float pull = other.w * inverse * inverse * inverse;
      sum = {sum.x + d.x * pull, sum.y + d.y * pull, sum.z + d.z * pull, 0};
    }
    __syncthreads();
  }
  force[globalId()] = sum;
}

KERNEL reduce(Word* total, const Word4* values, int n) {
  __shared__ Word ofWarp[8];
  Word sum = 0;
  for (int i = globalId(); i < n; i += gridDim.x * blockDim.x) {
    const Word4 v = values[i];
    sum += v.x + v.y + v.z + v.w;
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += shuffleDown(sum, lanes);
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < 8; ++warp) sum += ofWarp[warp];
  addAtomically(total, sum);
}

// The sum of `value` over the earlier of a block's 256 threads, and over all of them.
DEVICE Word sumBefore(Word value, Word& total) {
  __shared__ Word ofWarp[8];
  Word sum = value;
  for (int lanes = 1; lanes < 32; lanes *= 2) {
    const Word earlier = shuffleUp(sum, lanes);
    if (threadIdx.x % 32 >= lanes) sum += earlier;
  }
  __syncthreads();
  if (threadIdx.x % 32 == 31) ofWarp[threadIdx.x / 32] = sum;
  __syncthreads();
  total = 0;
  for (int warp = 0; warp < 8; ++warp) {
    if (warp < threadIdx.x / 32) sum += ofWarp[warp];
    total += ofWarp[warp];
  }
  return sum - value;
}

KERNEL scanBlocks(Word4* out, Word* blockTotals, const Word4* in) {
  const Word4 v = in[globalId()];
  Word total;
  const Word before = sumBefore(v.x + v.y + v.z + v.w, total);
  out[globalId()] = {before, before + v.x, before + v.x + v.y, before + v.x + v.y + v.z};
  if (threadIdx.x == 0) blockTotals[blockIdx.x] = total;
}

// One block scans `n` values in place.
KERNEL scanTotals(Word* values, int n) {
  for (Word first = 0, carried = 0, total; first < n; first += 256, carried += total)
    values[first + threadIdx.x] = carried + sumBefore(values[first + threadIdx.x], total);
}

KERNEL addTotals(Word4* values, const Word* blockTotals) {
  const Word4 v = values[globalId()];
  const Word before = blockTotals[blockIdx.x];
  values[globalId()] = {v.x + before, v.y + before, v.z + before, v.w + before};
}

// A pass of a radix sort by four bits. Each block of 256 threads takes `rounds` keys a thread.
KERNEL countDigits(Word* counts, const Word* keys, int shift, int rounds) {
  __shared__ Word ofDigit[16];
  if (threadIdx.x < 16) ofDigit[threadIdx.x] = 0;
  __syncthreads();
  for (int round = 0; round < rounds; ++round)
    addAtomically(&ofDigit[keys[(blockIdx.x * rounds + round) * 256 + threadIdx.x] >> shift & 15],
                  1);
  __syncthreads();
  if (threadIdx.x < 16) counts[threadIdx.x * gridDim.x + blockIdx.x] = ofDigit[threadIdx.x];
}

KERNEL scatterKeys(Word* out, const Word* keys, const Word* starts, int shift, int rounds) {
  __shared__ Word ofWarp[8][16];
  const int t = threadIdx.x, lane = t % 32, warp = t / 32;
  Word next = t < 16 ? starts[t * gridDim.x + blockIdx.x] : 0;
  for (int round = 0; round < rounds; ++round) {
    const Word key = keys[(blockIdx.x * rounds + round) * 256 + t], digit = key >> shift & 15;
    // The lanes with this thread's digit, and those with the digit that this lane counts.
    Word peers = ~0u, counted = ~0u;
    for (int bit = 1; bit < 16; bit *= 2) {
      const Word set = ballot(digit & bit);
      peers &= digit & bit ? set : ~set;
      counted &= lane & bit ? set : ~set;
    }
    if (lane < 16) ofWarp[warp][lane] = countBits(counted);
    __syncthreads();
    for (int w = 0; t < 16 && w < 8; ++w) {
      const Word count = ofWarp[w][t];
      ofWarp[w][t] = next;
      next += count;
    }
    __syncthreads();
    out[ofWarp[warp][digit] + countBits(peers & ((1u << lane) - 1))] = key;
    __syncthreads();
  }
}

// Each spring of rest length 1 pulls on both its ends, and counts itself in `w`.
KERNEL solveSprings(Vec4* pull, const Vec4* position, const int* ends) {
  const int a = ends[2 * globalId()], b = ends[2 * globalId() + 1];
  const Vec4 d = position[b] - position[a];
  const float share = 0.5f - 0.5f / squareRoot(lengthSquared(d));
  for (int end = 0; end < 2; ++end) {
    Vec4& to = pull[end == 0 ? a : b];
    const float scale = end == 0 ? share : -share;
    addAtomically(&to.x, scale * d.x);
    addAtomically(&to.y, scale * d.y);
    addAtomically(&to.z, scale * d.z);
    addAtomically(&to.w, 1.0f);
  }
}

KERNEL applyPull(Vec4* moved, const Vec4* position, const Vec4* pull) {
  const Vec4 p = position[globalId()], d = pull[globalId()];
  const float share = 1 / d.w;
  moved[globalId()] = {p.x + d.x * share, p.y + d.y * share, p.z + d.z * share, p.w};
}

// Sums 32 filtered samples along a slanted ray from each pixel of a square.
KERNEL marchRays(float* sums, Handle volume, int width, float step) {
  const int i = globalId();
  const float x = 0.1f + step * (i % width), y = 0.1f + step * (i / width);
  float sum = 0;
#pragma unroll 4
  for (int k = 0; k < 32; ++k)
    sum += sample(volume, x + 0.005f * k, y + 0.003f * k, 0.1f + 0.025f * k);
  sums[i] = sum;
}

#include "untimed.h"
