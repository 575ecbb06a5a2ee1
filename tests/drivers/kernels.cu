// What a GPU driver's machine code must keep. Build: nvcc -ptx -arch=compute_80 kernels.cu

// The loop must survive.
extern "C" __global__ void waitForPredecessor(volatile int* ready, volatile int* sum) {
  const int block = blockIdx.x;
  if (threadIdx.x != 0) return;
  if (block > 0)
    while (ready[block - 1] == 0) {
    }
  __threadfence();
  sum[block] = (block ? sum[block - 1] : 0) + 1;
  __threadfence();
  ready[block] = 1;
}

// Each round's loads must see the other warps' stores of the round before.
extern "C" __global__ void relax(float* from, float* to, int rounds) {
  const int own = threadIdx.x, count = blockDim.x;
  for (int round = 0; round < rounds; ++round) {
    to[own] = 0.5f * (from[(own + count - 1) % count] + from[(own + 1) % count]);
    __syncthreads();
    float* const swapped = from;
    from = to;
    to = swapped;
  }
}

// The clock must not wrap at 20 bits.
extern "C" __global__ void delay(long long ticks, long long* waited) {
  const long long start = clock64();
  while ((*waited = clock64() - start) < ticks) {
  }
}

// So must one that waits on shared memory.
extern "C" __global__ void waitForWarp(int* out) {
  __shared__ volatile int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) flag = 1;
  if (threadIdx.x == 0) {
    while (flag == 0) {
    }
    *out = 1;
  }
}

// `tools/dev figures` counts the instructions of the rest.
extern "C" __global__ void saxpy(float scale, const float* terms, float* sums) {
  sums[threadIdx.x] += scale * terms[threadIdx.x];
}

template <typename Real>
__device__ void divideInto(const Real* dividends, Real* divisors) {
  divisors[threadIdx.x] = dividends[threadIdx.x] / divisors[threadIdx.x];
}

extern "C" __global__ void divide(const float* a, float* b) { divideInto(a, b); }

extern "C" __global__ void divideDoubles(const double* a, double* b) { divideInto(a, b); }

extern "C" __global__ void root(float* values) { values[threadIdx.x] = sqrtf(values[threadIdx.x]); }
