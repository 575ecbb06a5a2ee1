// The source of skin.ptx, which CUDA 13.0 compiled with: nvcc -ptx -arch=compute_75 skin.cu

// The host leaves the weights as they are here, and writes the bones.
__constant__ float weights[4] = {0.5f, 0.25f, 0.125f, 0.125f};
__constant__ float4 bones[8];

// Moves each vertex with its bones, and sums the new heights of each block's vertices.
template <int Influences>
__global__ void skin(float4* vertices, float* heightSums, int count) {
  extern __shared__ float warpSums[];
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  float height = 0;
  if (index < count) {
    float4 vertex = vertices[index];
    for (int i = 0; i < Influences; ++i) {
      const float4 bone = bones[(index + i) % 8];
      vertex.x += weights[i] * bone.x;
      vertex.y += weights[i] * bone.y;
      vertex.z += weights[i] * bone.z;
    }
    vertices[index] = vertex;
    height = vertex.y;
  }

  for (int distance = 16; distance > 0; distance /= 2)
    height += __shfl_down_sync(0xffffffff, height, distance);
  if (threadIdx.x % 32 == 0) warpSums[threadIdx.x / 32] = height;
  __syncthreads();
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (int warp = 1; warp < blockDim.x / 32; ++warp) height += warpSums[warp];
  heightSums[blockIdx.x] = height;
}

template __global__ void skin<2>(float4*, float*, int);
template __global__ void skin<4>(float4*, float*, int);
