#pragma once

// The physics of the test core, for one particle. The kernels run it, and so does the host, to have
// something to compare them with.
#ifdef __CUDA__
#define MODEL __attribute__((device, always_inline)) inline
#else
#define MODEL inline
#endif

struct alignas(16) Vector {
  /// `w` is the inverse of a particle's mass.
  float x, y, z, w;
};

MODEL Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w}; }
MODEL Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w}; }
MODEL Vector operator*(Vector a, float s) { return {a.x * s, a.y * s, a.z * s, a.w}; }
MODEL float lengthOf(Vector a) { return __builtin_sqrtf(a.x * a.x + a.y * a.y + a.z * a.z); }

/// The contents of a module's constant bank.
struct Parameters {
  float fall, damping, stiffness, spacing;
};

constexpr int kParticles = 256;
constexpr int kClothSide = 16;
/// The world is a unit cube, of so many cells along each edge.
constexpr int kCellsPerEdge = 8;
constexpr int kCellBits = 9;

MODEL float within(float value, float most) { return value < 0 ? 0 : value > most ? most : value; }

MODEL int cellAlong(float position) {
  return static_cast<int>(within(position * kCellsPerEdge, kCellsPerEdge - 1));
}

MODEL int cellAt(int x, int y, int z) { return (z * kCellsPerEdge + y) * kCellsPerEdge + x; }
MODEL int cellOf(Vector p) { return cellAt(cellAlong(p.x), cellAlong(p.y), cellAlong(p.z)); }

/// Verlet's step, inside the walls.
MODEL Vector advance(Vector now, Vector before, Vector push, const Parameters& parameters) {
  push.y -= parameters.fall;
  const Vector next = now + ((now - before) * parameters.damping + push) * now.w;
  return {within(next.x, 1), within(next.y, 1), within(next.z, 1), now.w};
}

/// `cellStart(cell)` is the rank of a cell's first particle, and `ranked(rank)` its position.
template <typename CellStart, typename Ranked>
MODEL Vector pressureOn(Vector p, const Parameters& parameters, CellStart cellStart,
                        Ranked ranked) {
  const auto first = [](float at) { return cellAlong(at - 1.0F / kCellsPerEdge); };
  const auto last = [](float at) { return cellAlong(at + 1.0F / kCellsPerEdge); };
  Vector push{};
  for (int z = first(p.z); z <= last(p.z); ++z) {
    for (int y = first(p.y); y <= last(p.y); ++y) {
      const int end = cellStart(cellAt(last(p.x), y, z) + 1);
      for (int rank = cellStart(cellAt(first(p.x), y, z)); rank < end; ++rank) {
        const Vector away = p - ranked(rank);
        const float overlap = 1 - lengthOf(away) / parameters.spacing;
        if (overlap > 0) push = push + away * (overlap * overlap * parameters.stiffness);
      }
    }
  }
  return push;
}

/// Springs join a particle of the cloth to the four beside it.
template <typename Position>
MODEL Vector tensionOn(int index, const Parameters& parameters, Position position) {
  Vector pull{};
  for (int side = 0; side < 4; ++side) {
    const int step = side % 2 * 2 - 1;
    const int column = index % kClothSide + (side < 2 ? step : 0);
    const int row = index / kClothSide + (side < 2 ? 0 : step);
    if (column < 0 || column >= kClothSide || row < 0 || row >= kClothSide) continue;
    const Vector along = position(row * kClothSide + column) - position(index);
    pull = pull + along * ((1 - parameters.spacing / lengthOf(along)) * parameters.stiffness);
  }
  return pull;
}
