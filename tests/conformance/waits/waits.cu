// Threads that wait for each other. Each kernel takes a word for each thread, and gives one.
#include <cooperative_groups.h>
#include <cuda/barrier>

namespace cg = cooperative_groups;
typedef unsigned u32;

#define KERNEL(name) extern "C" __global__ void name(const u32* in, u32* out)
#define T (threadIdx.x + blockDim.x * threadIdx.y)
#define ALL 0xffffffffu

// Keeps the compiler from merging the arms of a branch.
#define DISTINCT(n) asm volatile("// " #n)

KERNEL(threeArms) {
  u32 x = in[T];
  if (T % 3 == 0) {
    DISTINCT(1);
    x = __shfl_xor_sync(ALL, x + 1, 1) + __popc(__ballot_sync(ALL, x & 1));
  } else if (T % 3 == 1) {
    DISTINCT(2);
    x = __shfl_xor_sync(ALL, x * 2, 2) * __popc(__ballot_sync(ALL, x & 2));
  } else {
    DISTINCT(3);
    x = __shfl_xor_sync(ALL, x ^ 5, 4) - __popc(__ballot_sync(ALL, x & 4));
  }
  out[T] = x + __shfl_sync(ALL, x, 7);
}

KERNEL(oneArmAfterTheOther) {
  u32 x = in[T];
  if (x & 1) out[T] = __reduce_add_sync(ALL, x) + 1;
  DISTINCT(1);
  if (!(((volatile const u32*)in)[T] & 1)) out[T] = __reduce_add_sync(ALL, 2 * x);
}

// In a block that is 16 wide, a warp has two rows.
KERNEL(armsByRow) {
  u32 x = in[T];
  if (threadIdx.y & 1) {
    DISTINCT(1);
    out[T] = __shfl_xor_sync(ALL, x + 1, 16) * 3;
  } else {
    DISTINCT(2);
    out[T] = __shfl_xor_sync(ALL, x * 2, 16) + 9;
  }
}

KERNEL(tilesInBothArms) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  u32 x = in[T];
  if (x & 1) {
    DISTINCT(1);
    out[T] = tile.shfl_xor(x + 1, 3) * 3;
  } else {
    DISTINCT(2);
    out[T] = tile.shfl_xor(x * 2, 3) + 9;
  }
}

KERNEL(votersInBothArms) {
  u32 x = in[T], voters = __ballot_sync(ALL, x & 2);
  if (!(x & 2)) return;
  if (x & 1) {
    DISTINCT(1);
    out[T] = __match_any_sync(voters, x & 12) + 1;
  } else {
    DISTINCT(2);
    out[T] = __match_any_sync(voters, x >> 2 & 12) * 3;
  }
}

// Each lane waits for the one before it, and then lets the next go.
KERNEL(chainOfPairs) {
  __shared__ u32 sums[64];
  u32 lane = T % 32, sum = in[T];
  if (lane > 0) {
    __syncwarp(3u << (lane - 1));
    sum += sums[T - 1];
  }
  sums[T] = sum;
  if (lane < 31) __syncwarp(3u << lane);
  out[T] = sum;
}

KERNEL(meetingAfterSplitBarrier) {
  u32 x = in[T];
  if (x & 1) {
    DISTINCT(1);
    __barrier_sync(0);
    out[T] = __shfl_xor_sync(ALL, x + 1, 1) * 3;
  } else {
    DISTINCT(2);
    __barrier_sync(0);
    out[T] = __shfl_xor_sync(ALL, x * 2, 1) + 9;
  }
}

__device__ __noinline__ void lock(u32* word) {
  while (atomicExch(word, 1) != 0) __nanosleep(20);
  __threadfence_block();
}

KERNEL(lockBetweenBarriers) {
  __shared__ u32 word, total;
  if (T == 0) word = total = 0;
  u32 seen = 0;
  for (u32 round = 1; round <= 3; ++round) {
    __syncthreads();
    lock(&word);
    total += in[T] * round;
    __threadfence_block();
    atomicExch(&word, 0);
    seen += __syncthreads_count(in[T] & round) + total;
  }
  out[T] = seen + __shfl_xor_sync(ALL, T, 1);
}

// The last thread goes first.
KERNEL(turnsInReverse) {
  __shared__ volatile u32 turn, hash;
  if (T == 0) turn = blockDim.x - 1, hash = 0;
  __syncthreads();
  while (turn != T) {
  }
  __threadfence_block();
  out[T] = hash = hash * 31 + in[T];
  __threadfence_block();
  turn = T - 1;
}

KERNEL(semaphore) {
  __shared__ int permits;
  __shared__ u32 total;
  if (T == 0) permits = 1, total = 0;
  __syncthreads();
  for (;;) {
    const int free = *(volatile int*)&permits;
    if (free > 0 && atomicCAS(&permits, free, free - 1) == free) break;
  }
  __threadfence_block();
  total += in[T];
  __threadfence_block();
  atomicAdd(&permits, 1);
  __syncthreads();
  out[T] = total;
}

// It looks at another flag each time, and so seems to be a search.
KERNEL(pollInTurn) {
  __shared__ volatile u32 flags[4];
  if (T < 4) flags[T] = 0;
  __syncthreads();
  if (T == blockDim.x - 1) {
    DISTINCT(1);
    flags[in[0] % 4] = in[1] + 1;
    return;
  }
  u32 found;
  for (u32 i = T; (found = flags[i % 4]) == 0; ++i) {
  }
  out[T] = found;
}

// The first warp waits for the second, which waits for the third at a barrier of their own.
KERNEL(spinBesideNamedBarrier) {
  __shared__ volatile u32 box[32], ready;
  if (T == 0) ready = 0;
  __syncthreads();
  if (T < 32) {
    while (!ready) {
    }
    out[T] = box[T];
  } else {
    if (T >= 64) box[T - 64] = in[T];
    asm volatile("bar.sync 1, 64;" ::: "memory");
    if (T == 40) ready = 1;
  }
}

KERNEL(producerAndConsumer) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier empty, full;
  __shared__ u32 box[32];
  if (T == 0) init(&empty, 64), init(&full, 64);
  __syncthreads();
  u32 sum = 0;
  for (u32 round = 1; round <= 5; ++round) {
    if (T & 1) {
      empty.arrive_and_wait();
      box[T / 2] = in[T] * round;
      (void)full.arrive();
    } else {
      (void)empty.arrive();
      full.arrive_and_wait();
      sum = sum * 3 + box[31 - T / 2];
    }
  }
  out[T] = sum;
}

// Those that leave the barrier no longer count, from the next phase on.
KERNEL(droppingOut) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ u32 counts[4];
  if (T == 0) init(&barrier, blockDim.x);
  if (T < 4) counts[T] = 0;
  __syncthreads();
  u32 seen = 0;
  for (u32 round = 0; round < in[T] % 5; ++round) {
    atomicAdd(&counts[round], 1);
    barrier.arrive_and_wait();
    seen = seen * 100 + counts[round];
  }
  barrier.arrive_and_drop();
  out[T] = seen;
}

KERNEL(gridOfOneBlock) {
  cg::grid_group grid = cg::this_grid();
  if (!grid.is_valid()) return;
  out[T] = in[T] + 1;
  grid.sync();
  const u32 mirrored = out[blockDim.x - 1 - T];
  grid.sync();
  out[T] = mirrored;
}

// Any two of four warps pass the barrier together.
KERNEL(barrierForFewerWarps) {
  u32 count;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 1, 64, p; }"
               : "=r"(count)
               : "r"(u32(T % 32 < 5)));
  out[T] = count + in[T];
}
