// Build: nvcc -ptx -arch=compute_80 kernels.cu
#include <cstdio>

extern "C" __global__ void add(float* sums, const float* a, const float* b) {
  sums[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

// Shows whether two pointers are into the same memory.
extern "C" __global__ void storeThenLoad(int* to, const volatile int* from, int* seen) {
  *to = 7;
  *seen = *from;
}

extern "C" __global__ void scalars(double* out, char a, int b, unsigned long long c, float d,
                                   double e) {
  out[0] = (signed char)a, out[1] = b, out[2] = c, out[3] = d, out[4] = e;
}

struct Scaling {
  char offset;
  float* values;
  float2 factors;
};

extern "C" __global__ void scale(Scaling s) {
  s.values[threadIdx.x] = s.values[threadIdx.x] * s.factors.x * s.factors.y + s.offset;
}

extern "C" __global__ void unpack(float* out, float2 pair) { out[0] = pair.x, out[1] = pair.y; }

namespace world {
__constant__ float gravity = 10;
__device__ int steps[2] = {100, 200};
__device__ float* speeds;

__global__ void fall() {
  speeds[threadIdx.x] += gravity;
  atomicAdd(&steps[1], 1);
}
}  // namespace world

extern "C" __global__ void reverse(int* values) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void reverseWithoutBarrier(int* values) {
  __shared__ int staged[64];
  staged[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = staged[63 - threadIdx.x];
}

extern "C" __global__ void coordinates(int* out) {
  atomicMax(out, blockIdx.x), atomicMax(out + 1, blockIdx.y), atomicMax(out + 2, blockIdx.z);
  atomicMax(out + 3, threadIdx.x), atomicMax(out + 4, threadIdx.y), atomicMax(out + 5, threadIdx.z);
}

extern "C" __global__ void divide(float* values, float divisor) { values[threadIdx.x] /= divisor; }

extern "C" __global__ void greet(int number) { printf("hello %d\n", number); }

extern "C" __global__ void churn(unsigned* value, int rounds) {
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) *value = *value * *value + 1;
}

template <int Value>
__global__ void fill(int* out) { out[threadIdx.x] = Value; }
template __global__ void fill<1>(int*);
template __global__ void fill<2>(int*);
