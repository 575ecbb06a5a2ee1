#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

// What a texture read returns, after the appendix "Texture Fetching" and the sections on layered
// and cubemap textures of the CUDA programming guide. The guide does not define the choice of a
// level or seamless filtering, which follow OpenGL. It shares no code with the shaders or the
// reference.
namespace ptxvk::test {

using Triple = std::array<double, 3>;

struct Sample {
  Triple at{};
  uint32_t layer = 0;
  double level = 0;
  std::array<int, 3> offset{};
  /// They choose the level, unless they are zero.
  std::array<Triple, 2> gradients{};
};

/// An image of f32 or u8 texels and a texture of it, both with the keys of a suite.
class TextureModel {
 public:
  TextureModel(const nlohmann::json& image, const nlohmann::json& texture)
      : size_(image["size"].get<std::vector<int>>()),
        faces_(image.value("cube", false) ? 6 : 1),
        layers_(image.value("layers", 1)),
        levels_(image.value("levels", 1)),
        view_(texture.value("view", nlohmann::json::object())),
        isBytes_(view_.value("type", image["type"].get<std::string>()) == "u8"),
        channels_(view_.value("channels", image.value("channels", 1))),
        texture_(texture) {}

  /// The contents of the image.
  [[nodiscard]] std::string bytes() const {
    std::string all;
    for (int level = 0; level < levels_; ++level) {
      const int count =
          side(0, level) * side(1, level) * side(2, level) * layers_ * faces_ * channels_;
      for (int i = 0; i < count; ++i) {
        const float real = static_cast<float>(stored(level, i)) / 256;
        all += isBytes_ ? std::string(1, static_cast<char>(stored(level, i)))
                        : std::string(reinterpret_cast<const char*>(&real), sizeof(real));
      }
    }
    return all;
  }

  [[nodiscard]] double sample(const Sample& where, int channel) const {
    const int first = view_.value("firstLevel", 0);
    double level =
        where.gradients == std::array<Triple, 2>{} ? where.level : levelOfGradients(where);
    level = std::clamp(level + texture_.value("levelBias", 0.0), texture_.value("lowestLevel", 0.0),
                       texture_.value("highestLevel", 32.0));
    level = first + std::min<double>(level, view_.value("levels", levels_ - first) - 1);
    if (texture_.value("levelFilter", "") != "linear")
      return inLevel(where, static_cast<int>(std::round(level)), channel);
    const double share = fraction(level);
    return (1 - share) * inLevel(where, static_cast<int>(std::floor(level)), channel) +
           share * inLevel(where, static_cast<int>(std::ceil(level)), channel);
  }

  /// With whole coordinates.
  [[nodiscard]] double fetch(const Sample& where, int channel) const {
    const int level = view_.value("firstLevel", 0) + static_cast<int>(where.level);
    Texel texel{};
    for (size_t axis = 0; axis < size_.size(); ++axis) {
      texel[axis] = static_cast<int>(where.at[axis]) + where.offset[axis];
      if (texel[axis] < 0 || texel[axis] >= side(axis, level)) return 0;
    }
    return static_cast<int>(where.layer) < viewedLayers() || viewedLayers() == 1
               ? read(texel, firstSliceOf(where), level, channel)
               : 0;
  }

  /// Result `index` of a gather.
  [[nodiscard]] double gather(const Sample& where, int channel, int index) const {
    constexpr Texel kOrder[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const auto [position, slice] = locate(where, 0);
    Texel texel = kOrder[index];
    for (size_t axis = 0; axis < 2; ++axis)
      texel[axis] += static_cast<int>(std::floor(position[axis] - 0.5));
    return addressed(texel, slice, 0, channel);
  }

 private:
  using Texel = std::array<int, 3>;

  /// From 0 to 255, with no pattern that a wrong index could keep.
  static int stored(int level, int index) {
    auto bits = static_cast<uint32_t>(index + 1 + 7919 * level) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return static_cast<int>(bits >> 24);
  }

  /// "9-bit fixed point format with 8 bits of fractional value".
  static double fraction(double x) { return std::round((x - std::floor(x)) * 256) / 256; }

  [[nodiscard]] int side(size_t axis, int level) const {
    return axis < size_.size() ? std::max(size_[axis] >> level, 1) : 1;
  }
  [[nodiscard]] int viewedLayers() const {
    return view_.value("layers", layers_ - view_.value("firstLayer", 0));
  }
  [[nodiscard]] int firstSliceOf(const Sample& where) const {
    const auto last = static_cast<uint32_t>(viewedLayers() - 1);
    return faces_ * (view_.value("firstLayer", 0) + static_cast<int>(std::min(where.layer, last)));
  }

  /// The guide's table: s, t and m.
  static Triple onFace(int face, const Triple& direction) {
    const auto [x, y, z] = direction;
    const Triple rows[] = {{-z, -y, x}, {z, -y, -x}, {x, z, y},
                           {x, -z, -y}, {x, -y, z},  {-x, -y, -z}};
    return rows[face];
  }
  static int faceOf(const Triple& direction) {
    const auto [x, y, z] = direction;
    if (std::abs(x) > std::abs(y) && std::abs(x) > std::abs(z)) return x >= 0 ? 0 : 1;
    if (std::abs(y) > std::abs(z)) return y >= 0 ? 2 : 3;
    return z >= 0 ? 4 : 5;
  }
  static Triple placeOnFace(int face, const Triple& direction) {
    const auto [s, t, m] = onFace(face, direction);
    return {(s / m + 1) / 2, (t / m + 1) / 2};
  }

  [[nodiscard]] bool isNormalized() const {
    return faces_ == 6 || texture_.value("normalized", false);
  }

  /// By the difference that a tiny step makes.
  [[nodiscard]] double levelOfGradients(const Sample& where) const {
    constexpr double kSmallStep = 1e-7;
    double longest = 0;
    for (const Triple& gradient : where.gradients) {
      Triple from = where.at;
      Triple to{};
      for (size_t axis = 0; axis < 3; ++axis) to[axis] = from[axis] + kSmallStep * gradient[axis];
      if (faces_ == 6) {
        to = placeOnFace(faceOf(where.at), to);
        from = placeOnFace(faceOf(where.at), from);
      }
      double square = 0;
      for (size_t axis = 0; axis < size_.size(); ++axis)
        square += std::pow(
            (to[axis] - from[axis]) / kSmallStep * side(axis, view_.value("firstLevel", 0)), 2);
      longest = std::max(longest, std::sqrt(square));
    }
    return std::log2(longest);
  }

  /// The position in texels, and the slice.
  [[nodiscard]] std::pair<Triple, int> locate(const Sample& where, int level) const {
    const int face = faces_ == 6 ? faceOf(where.at) : 0;
    Triple position = faces_ == 6 ? placeOnFace(face, where.at) : where.at;
    for (size_t axis = 0; axis < size_.size(); ++axis)
      position[axis] =
          position[axis] * (isNormalized() ? side(axis, level) : 1) + where.offset[axis];
    return {position, firstSliceOf(where) + face};
  }

  [[nodiscard]] double inLevel(const Sample& where, int level, int channel) const {
    const auto [position, slice] = locate(where, level);
    const bool isLinear = texture_.value("filter", "") == "linear";
    double sum = 0;
    for (int corner = 0; corner < (isLinear ? 1 << size_.size() : 1); ++corner) {
      Texel texel{};
      double weight = 1;
      for (size_t axis = 0; axis < size_.size(); ++axis) {
        const double x = position[axis] - (isLinear ? 0.5 : 0);
        const int step = corner >> axis & 1;
        texel[axis] = static_cast<int>(std::floor(x)) + step;
        if (isLinear) weight *= step == 1 ? fraction(x) : 1 - fraction(x);
      }
      sum += weight * addressed(texel, slice, level, channel);
    }
    return sum;
  }

  [[nodiscard]] double addressed(Texel texel, int slice, int level, int channel) const {
    if (texture_.value("seamless", false)) return nearestOnCube(texel, slice, level, channel);
    for (size_t axis = 0; axis < size_.size(); ++axis) {
      const nlohmann::json modes = texture_.value("address", nlohmann::json("clamp"));
      const std::string mode = modes.is_array() ? modes[axis] : modes;
      const int count = side(axis, level);
      int& i = texel[axis];
      while (i < 0 || i >= count) {
        if (mode == "border")
          return channel < channels_ ? texture_.value("border", std::vector<double>(4))[channel]
                                     : 0;
        const bool repeats = mode != "clamp" && isNormalized();
        i = !repeats         ? std::clamp(i, 0, count - 1)
            : mode == "wrap" ? i + (i < 0 ? count : -count)
                             : (i < 0 ? -1 : 2 * count - 1) - i;
      }
    }
    return read(texel, slice, level, channel);
  }

  /// A texel past one edge is the nearest of the other faces. One past a corner is the mean of the
  /// three that meet there.
  [[nodiscard]] double nearestOnCube(const Texel& texel, int slice, int level, int channel) const {
    const int count = side(0, level);
    const auto isOutside = [&](int i) { return i < 0 || i >= count; };
    if (!isOutside(texel[0]) && !isOutside(texel[1])) return read(texel, slice, level, channel);
    const auto centre = [&](int face, int x, int y) {
      Triple point{};
      for (size_t axis = 0; axis < 3; ++axis) {
        Triple unit{};
        unit[axis] = 1;
        const auto [s, t, m] = onFace(face, unit);
        point[axis] = s * std::clamp(2 * x + 1 - count, -count, count) +
                      t * std::clamp(2 * y + 1 - count, -count, count) + m * count;
      }
      return point;
    };
    const Triple wanted = centre(slice % 6, texel[0], texel[1]);
    const bool isCorner = isOutside(texel[0]) && isOutside(texel[1]);
    double sum = 0;
    for (int i = 0; i < 6 * count * count; ++i) {
      const int face = i / count / count;
      const Triple other = centre(face, i % count, i / count % count);
      const bool isNear =
          std::hypot(other[0] - wanted[0], other[1] - wanted[1], other[2] - wanted[2]) < 1.5;
      if (isNear && (isCorner || face != slice % 6))
        sum += read({i % count, i / count % count}, slice - slice % 6 + face, level, channel);
    }
    return isCorner ? sum / 3 : sum;
  }

  [[nodiscard]] double read(const Texel& texel, int slice, int level, int channel) const {
    if (channel >= channels_) return 0;
    const int row = (texel[2] + slice) * side(1, level) + texel[1];
    const double value = stored(level, (row * side(0, level) + texel[0]) * channels_ + channel);
    if (!isBytes_) return value / 256;
    if (texture_.value("read", "") != "normalized") return value;
    const double unit = value / 255;
    if (!texture_.value("srgb", false) || channel == 3) return unit;
    return unit <= 0.04045 ? unit / 12.92 : std::pow((unit + 0.055) / 1.055, 2.4);
  }

  std::vector<int> size_;
  int faces_;
  int layers_;
  int levels_;
  nlohmann::json view_;
  bool isBytes_;
  int channels_;
  nlohmann::json texture_;
};

}  // namespace ptxvk::test
