#pragma once

// A cloth that falls onto a ball, by position-based dynamics. The kernels in cloth.cu and the
// reference on the host both call these functions.

#ifdef __CUDA__
#define CLOTH_FUNCTION __attribute__((device)) inline
#else
#define CLOTH_FUNCTION inline
#endif

namespace cloth {

struct alignas(16) Point {
  float x, y, z;
  float unused = 0;
};

struct Settings {
  /// The cloth is a square of this many particles a side, `spacing` apart.
  int side;
  float spacing;
  /// How far gravity moves a particle in one step, and how much of its speed it keeps.
  float fall;
  float damping;
  /// The ball rests on the floor, at the origin.
  float radius;
};

CLOTH_FUNCTION Point moved(Point p, Point direction, float amount) {
  return {p.x + direction.x * amount, p.y + direction.y * amount, p.z + direction.z * amount};
}

CLOTH_FUNCTION Point between(Point from, Point to) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

CLOTH_FUNCTION float length(Point v) { return __builtin_sqrtf(v.x * v.x + v.y * v.y + v.z * v.z); }

/// One step of Verlet integration. Whatever touches the ball or the floor sticks.
CLOTH_FUNCTION Point advanced(const Settings& settings, Point now, Point before) {
  const float gap = length(between({0, settings.radius, 0}, now)) - settings.radius;
  const bool touches = gap < 0.001F || now.y < 0.001F;
  Point next = moved(now, between(before, now), touches ? 0 : settings.damping);
  next.y -= settings.fall;
  return next;
}

/// Moves a particle toward its rest distance from its eight neighbours, and out of the obstacles.
template <typename Fetch>
CLOTH_FUNCTION Point relaxed(const Settings& settings, int column, int row, Fetch fetch) {
  const Point own = fetch(row * settings.side + column);
  Point result = own;
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    const int x = column + neighbour % 3 - 1;
    const int y = row + neighbour / 3 - 1;
    if (neighbour == 4 || x < 0 || y < 0 || x >= settings.side || y >= settings.side) continue;
    const bool isDiagonal = x != column && y != row;
    const Point toward = between(own, fetch(y * settings.side + x));
    const float rest = settings.spacing * (isDiagonal ? 1.4142135F : 1.0F);
    result = moved(result, toward, (1 - rest / length(toward)) * (isDiagonal ? 0.02F : 0.25F));
  }
  const Point outward = between({0, settings.radius, 0}, result);
  const float distance = length(outward);
  if (distance < settings.radius) result = moved(result, outward, settings.radius / distance - 1);
  if (result.y < 0) result.y = 0;
  return result;
}

}  // namespace cloth
