#include "tools/demo/picture.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "runtime/files/output_files.h"

namespace cloth {
namespace {

constexpr int kWidth = 800;
constexpr int kHeight = 520;
/// Samples for each pixel, along each axis.
constexpr int kSamples = 2;
constexpr float kPixelsPerUnit = 400.0F * kSamples;

using Colour = Point;
constexpr Colour kFloor{0.94F, 0.94F, 0.92F};
constexpr Colour kBall{0.35F, 0.42F, 0.55F};
constexpr std::array<Colour, 2> kChecks{{{0.86F, 0.22F, 0.18F}, {0.98F, 0.93F, 0.85F}}};

/// Orthographic, from above and to one side. x and y are in samples, and z grows toward the eye.
Point project(Point p) {
  const float across = 0.9F * p.x - 0.436F * p.z;
  const float along = 0.436F * p.x + 0.9F * p.z;
  return {kWidth * kSamples * 0.5F + kPixelsPerUnit * across,
          kHeight * kSamples * 0.75F - kPixelsPerUnit * (0.92F * p.y - 0.392F * along),
          0.392F * p.y + 0.92F * along};
}

class Canvas {
 public:
  /// Lights a sample by its normal, as the eye sees that.
  void plot(int x, int y, float nearness, Colour colour, Point normal) {
    if (x < 0 || y < 0 || x >= kWidth * kSamples || y >= kHeight * kSamples) return;
    Sample& sample = at(x, y);
    if (nearness <= sample.nearness) return;
    const float facing = (-0.45F * normal.x - 0.6F * normal.y + 0.66F * normal.z) / length(normal);
    sample = {moved({}, colour, 0.35F + 0.65F * std::max(normal.z < 0 ? -facing : facing, 0.0F)),
              nearness};
  }

  void triangle(const std::array<Point, 3>& corners, const std::array<Point, 3>& normals,
                Colour colour) {
    const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x});
    const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
    for (int y = static_cast<int>(top); y <= static_cast<int>(bottom) + 1; ++y) {
      for (int x = static_cast<int>(left); x <= static_cast<int>(right) + 1; ++x) {
        const Point here{static_cast<float>(x), static_cast<float>(y), 0};
        std::array<float, 3> weights{};
        for (size_t i = 0; i < 3; ++i) {
          const Point a = between(here, corners[(i + 1) % 3]);
          const Point b = between(here, corners[(i + 2) % 3]);
          weights[i] = a.x * b.y - a.y * b.x;
        }
        const float area = weights[0] + weights[1] + weights[2];
        if (!std::ranges::all_of(weights, [&](float weight) { return weight / area >= 0; }))
          continue;
        Point normal{};
        float nearness = 0;
        for (size_t i = 0; i < 3; ++i) {
          normal = moved(normal, normals[i], weights[i] / area);
          nearness += corners[i].z * weights[i] / area;
        }
        plot(x, y, nearness, colour, normal);
      }
    }
  }

  std::vector<uint8_t> pixels() {
    std::vector<uint8_t> bytes;
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        Colour sum{};
        for (int i = 0; i < kSamples * kSamples; ++i) {
          sum = moved(sum, at(x * kSamples + i % kSamples, y * kSamples + i / kSamples).colour,
                      255.0F / (kSamples * kSamples));
        }
        for (const float channel : {sum.x, sum.y, sum.z})
          bytes.push_back(static_cast<uint8_t>(channel));
      }
    }
    return bytes;
  }

 private:
  struct Sample {
    Colour colour = kFloor;
    float nearness = -INFINITY;
  };

  Sample& at(int x, int y) {
    return samples_[static_cast<size_t>(y) * kWidth * kSamples + static_cast<size_t>(x)];
  }

  std::vector<Sample> samples_{size_t{kWidth} * kHeight * kSamples * kSamples};
};

void drawBall(Canvas& canvas, const Settings& settings) {
  const Point centre = project({0, settings.radius, 0});
  // A little smaller, so that it stays behind the flat triangles that rest on it.
  const int radius = static_cast<int>(settings.radius * 0.98F * kPixelsPerUnit);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const int squaredHeight = radius * radius - x * x - y * y;
      if (squaredHeight < 0) continue;
      const Point normal{static_cast<float>(x), static_cast<float>(y),
                         std::sqrt(static_cast<float>(squaredHeight))};
      canvas.plot(static_cast<int>(centre.x) + x, static_cast<int>(centre.y) + y,
                  centre.z + normal.z / kPixelsPerUnit, kBall, normal);
    }
  }
}

void drawCloth(Canvas& canvas, int side, std::span<const Point> positions) {
  const auto at = [&](int column, int row) {
    const int index = std::clamp(row, 0, side - 1) * side + std::clamp(column, 0, side - 1);
    return project(positions[static_cast<size_t>(index)]);
  };
  const auto normal = [&](int column, int row) -> Point {
    Point u = between(at(column - 1, row), at(column + 1, row));
    Point v = between(at(column, row - 1), at(column, row + 1));
    u.z *= kPixelsPerUnit;
    v.z *= kPixelsPerUnit;
    return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
  };
  for (int y = 0; y + 1 < side; ++y) {
    for (int x = 0; x + 1 < side; ++x) {
      const Colour colour = kChecks[static_cast<size_t>(x / 4 + y / 4) % 2];
      for (const int far : {0, 1}) {
        canvas.triangle({at(x + far, y + far), at(x + 1, y), at(x, y + 1)},
                        {normal(x + far, y + far), normal(x + 1, y), normal(x, y + 1)}, colour);
      }
    }
  }
}

}  // namespace

void writePicture(const std::filesystem::path& path, const Settings& settings,
                  std::span<const Point> positions) {
  Canvas canvas;
  drawBall(canvas, settings);
  drawCloth(canvas, settings.side, positions);

  png_image image{
      .version = PNG_IMAGE_VERSION, .width = kWidth, .height = kHeight, .format = PNG_FORMAT_RGB};
  std::string file(PNG_IMAGE_PNG_SIZE_MAX(image), '\0');
  png_alloc_size_t size = file.size();
  if (png_image_write_to_memory(&image, file.data(), &size, 0, canvas.pixels().data(), 0,
                                nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode the picture: ") + image.message);
  }
  ptxvk::runtime::writeFile(path, file.substr(0, size));
}

}  // namespace cloth
