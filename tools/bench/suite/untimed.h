// The kernels that make the benchmark's inputs, and those that check its results by the plainest
// method. A verdict is the number of wrong values, and then the number of values checked.
#pragma once

DEVICE Word scramble(Word x) {
  x = (x ^ x >> 15) * 0x9e3779b1u;
  x = (x ^ x >> 13) * 0x85ebca77u;
  return x ^ x >> 16;
}

DEVICE float fraction(Word seed) { return float(scramble(seed) >> 16) / 65536; }

DEVICE void judge(Word* verdict, bool isRight) {
  if (!isRight) addAtomically(&verdict[0], 1);
  addAtomically(&verdict[1], 1);
}

DEVICE bool isNear(float found, float right, float error) {
  return found - right <= error && right - found <= error;
}

KERNEL makeFractions(float* out, Word seed) { out[globalId()] = fraction(seed + globalId()); }

KERNEL makeWords(Word* out) { out[globalId()] = scramble(globalId()) >> 16; }

KERNEL checkStream(Word* verdict, const float* out, const float* xs, const float* ys, float a) {
  const int i = globalId();
  judge(verdict, isNear(out[i], a * xs[i] + ys[i], 1e-6f));
}

// Eight particles in each cell.
KERNEL makeParticles(Vec4* position, int* cellStart, int side) {
  const int i = globalId(), cell = i / 8;
  position[i] = {cell % side + 0.99f * fraction(4 * i),
                 cell / side % side + 0.99f * fraction(4 * i + 1),
                 cell / side / side + 0.99f * fraction(4 * i + 2), 1 + fraction(4 * i + 3)};
  if (i % 8 == 7) cellStart[cell + 1] = i + 1;
}

KERNEL checkDensity(Word* verdict, const float* density, const Vec4* position, int n) {
  const int i = scramble(globalId()) % n;
  float sum = 0;
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
    const float gap = 1 - squareRoot(lengthSquared(position[j] - position[i]));
    if (gap > 0) sum += gap * gap * gap / position[j].w;
  }
  judge(verdict, isNear(density[i], sum, 1e-5f * sum));
}

KERNEL checkProduct(Word* verdict, const float* c, const float* a, const float* b, int n) {
  const int i = scramble(globalId()) % (n * n);
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
  judge(verdict, isNear(c[i], sum, 1e-5f * sum));
}

KERNEL checkForces(Word* verdict, const Vec4* force, const Vec4* body, int n) {
  const int i = scramble(globalId()) % n;
  Vec4 sum = {};
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
    const Vec4 d = body[j] - body[i];
    const float squared = lengthSquared(d) + 0.01f;
    const float pull = body[j].w / (squared * squareRoot(squared));
    sum = {sum.x + d.x * pull, sum.y + d.y * pull, sum.z + d.z * pull, sum.w + pull};
  }
  judge(verdict, squareRoot(lengthSquared(force[i] - sum)) <= 1e-5f * sum.w);
}

KERNEL checkScan(Word* verdict, const Word* out, const Word* in) {
  const int i = globalId();
  judge(verdict, out[i] == (i == 0 ? 0 : out[i - 1] + in[i - 1]));
}

// The third word of the verdict stays 0 if the keys are the same ones.
KERNEL checkOrder(Word* verdict, const Word* sorted, const Word* keys) {
  const int i = globalId();
  judge(verdict, i == 0 || sorted[i - 1] <= sorted[i]);
  addAtomically(&verdict[2], scramble(sorted[i]) - scramble(keys[i]));
}

// The neighbour of a particle in a square sheet whose edges are joined.
DEVICE int neighbour(int i, int side, int right, int down) {
  return (i / side + side + down) % side * side + (i + side + right) % side;
}

KERNEL makeCloth(Vec4* position, int* ends, int side) {
  const int i = globalId();
  position[i] = {i % side % 2 + 0.5f * fraction(3 * i), i / side % 2 + 0.5f * fraction(3 * i + 1),
                 fraction(3 * i + 2), 1};
  ends[4 * i] = ends[4 * i + 2] = i;
  ends[4 * i + 1] = neighbour(i, side, 1, 0);
  ends[4 * i + 3] = neighbour(i, side, 0, 1);
}

KERNEL checkCloth(Word* verdict, const Vec4* moved, const Vec4* position, int side) {
  const int i = globalId();
  Vec4 right = position[i];
#pragma unroll 1
  for (int k = 0; k < 4; ++k) {
    const int way = k % 2 * 2 - 1;
    const Vec4 d = position[neighbour(i, side, k < 2 ? way : 0, k < 2 ? 0 : way)] - position[i];
    const float share = (1 - inverseRoot(lengthSquared(d))) / 8;
    right = {right.x + share * d.x, right.y + share * d.y, right.z + share * d.z, 1};
  }
  judge(verdict, lengthSquared(moved[i] - right) < 1e-10f);
}

// A linear field, which filtering reproduces.
DEVICE float field(float x, float y, float z) { return x + 2 * y + 4 * z; }

KERNEL makeVolume(Handle volume, int side) {
  const int x = globalId() % side, y = globalId() / side % side, z = globalId() / side / side;
  store(volume, x, y, z, field(x + 0.5f, y + 0.5f, z + 0.5f) / side);
}

// A filter's weights may have only eight bits, so a sample may be 1/256 of a texel off.
KERNEL checkRays(Word* verdict, const float* sums, int width, float step, int side) {
  const int i = globalId();
  const float middle = field(0.1f + step * (i % width) + 0.005f * 15.5f,
                             0.1f + step * (i / width) + 0.003f * 15.5f, 0.1f + 0.025f * 15.5f);
  judge(verdict, isNear(sums[i] / 32, middle, field(1, 1, 1) / 256 / side));
}
