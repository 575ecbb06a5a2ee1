// Build: nvcc -ptx -arch=compute_80 normalize.cu

// Scales each vector to a length of 1.
template <int Size>
__global__ void normalize(float* vectors, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float* vector = vectors + Size * i;
  float sum = 0;
  for (int axis = 0; axis < Size; ++axis) sum += vector[axis] * vector[axis];
  const float length = sqrtf(sum);
  for (int axis = 0; axis < Size; ++axis) vector[axis] /= length;
}

template __global__ void normalize<3>(float*, int);
