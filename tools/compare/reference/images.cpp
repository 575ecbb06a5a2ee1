#include <algorithm>
#include <cmath>
#include <cstring>

#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/thread.h"
#include "translator/ptx/ir/images.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;
using runtime::AddressMode;
using Point = std::array<int64_t, 3>;
using Vector = std::array<double, 3>;

/// A reference is a variable that holds the handle or the sampler, and `mov` gives its address.
uint64_t heldBy(const Thread& thread, const ir::Operand& named, uint64_t value) {
  if (named.isVariable()) {
    const ir::Space space = thread.device().module.variables[named.id].space;
    return thread.load(thread.locate(space, value, 8, 1, Use::Read), 0, 8);
  }
  const Place reference = thread.find(ir::Space::Global, value, 8);
  return reference.region != nullptr ? thread.load(reference, 0, 8) : value;
}

const ir::Operand& imageOperandOf(const Step& step) {
  return step.instruction->operands[step.resultCount == 0 ? 0 : 1];
}

const View& viewOf(const Thread& thread, uint64_t handle) {
  const Step& step = thread.step;
  const bool needsTexture = step.is(Opcode::Tex) || step.is(Opcode::Tld4) || step.is(Opcode::Txq);
  const std::string kind = needsTexture ? "texture" : "surface";
  const ir::Operand& named = imageOperandOf(step).base();
  handle = heldBy(thread, named, handle);
  if (handle == 0 && named.isVariable())
    thread.fail("no " + kind + " is bound to '" + thread.device().module.variables[named.id].name +
                "'");
  const auto found = thread.device().views.find(handle);
  if (found == thread.device().views.end() || found->second.isSurface == needsTexture)
    thread.fail(std::to_string(handle) + " is not the handle of a " + kind);
  return found->second;
}

/// The sources of an instruction, which arrive as one list.
struct Arguments {
  Arguments(const Step& step, const Values& in) {
    const ir::Instruction& instruction = *step.instruction;
    const ir::Operand& image = imageOperandOf(step);
    const uint32_t count = ir::coordinateCount(instruction);
    const uint64_t* next = &in[ir::samplerIn(image) != nullptr ? 2 : 1];
    const auto take = [&](const ir::Operand& list, size_t skipped) {
      std::array<uint64_t, 3> values{};
      std::copy_n(next + skipped, count, values.begin());
      next += list.elements.size();
      return values;
    };
    if (ir::hasLayer(instruction)) layer = static_cast<int64_t>(*next);
    coordinates = take(image.elements.back(), ir::hasLayer(instruction) ? 1 : 0);
    if (step.has(Modifier::Level)) level = *next++;
    for (size_t i = 0; step.has(Modifier::Grad) && i < 2; ++i)
      gradients[i] = realOf(take(instruction.operands[2 + i], 0));
    if (const ir::Operand* list = ir::texelOffsetOf(instruction)) offset = wholeOf(take(*list, 0));
  }

  static Vector realOf(const std::array<uint64_t, 3>& bits) {
    return {decode(bits[0], Type::F32), decode(bits[1], Type::F32), decode(bits[2], Type::F32)};
  }
  static Point wholeOf(const std::array<uint64_t, 3>& bits) {
    return {ir::signExtend(bits[0], 32), ir::signExtend(bits[1], 32), ir::signExtend(bits[2], 32)};
  }

  std::array<uint64_t, 3> coordinates{};
  int64_t layer = 0;
  uint64_t level = 0;
  std::array<Vector, 2> gradients{};
  Point offset{};
};

runtime::Extent extentOf(const View& view) { return view.sampling.view.of(view.extent); }

/// One level of what a view sees. Layers and faces lie along z.
struct Level {
  Level(const View& view, uint32_t number) : format(view.sampling.view.of(view.format)) {
    const runtime::ImageView& part = view.sampling.view;
    const auto [width, height, depth] = extentOf(view).sizeOfLevel(number);
    size = {width, height, depth};
    pitch = view.pitch != 0 ? static_cast<int64_t>(view.pitch) : size[0] * format.bytes();
    start = view.texels.bytes() +
            view.extent.texelsBefore(part.firstLevel + number) * format.bytes() +
            int64_t{part.firstLayer} * view.extent.facesPerLayer() * size[1] * pitch;
  }

  /// `at[0]` counts bytes.
  [[nodiscard]] uint8_t* bytesAt(const Point& at) const {
    return start + (at[2] * size[1] + at[1]) * pitch + at[0];
  }

  runtime::TexelFormat format;
  Point size{};
  int64_t pitch = 0;
  uint8_t* start = nullptr;
};

/// Only normalized coordinates repeat.
AddressMode addressModeOf(const View& view, uint32_t axis) {
  const AddressMode mode = view.sampling.addressModes[axis];
  const bool applies = view.sampling.hasNormalizedCoordinates || mode == AddressMode::Border;
  const bool isSeamless = view.extent.isCube && view.sampling.isSeamless;
  return applies && !isSeamless && axis < view.extent.dimensions ? mode : AddressMode::Clamp;
}

bool readsFloats(Type type, const runtime::Sampling& sampling) {
  return ir::isFloat(type) || (sampling.readsNormalized && ir::widthOf(type) < 32);
}

View withSampler(View view, uint64_t sampler) {
  runtime::Sampling& sampling = view.sampling;
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto mode = static_cast<AddressMode>(ir::kSamplerFields[axis].of(sampler));
    const bool clamps =
        mode != AddressMode::Wrap && mode != AddressMode::Mirror && mode != AddressMode::Border;
    sampling.addressModes[axis] = clamps ? AddressMode::Clamp : mode;
  }
  sampling.filtersLinearly = ir::kSamplerFields[3].of(sampler) != 0 &&
                             readsFloats(sampling.view.of(view.format).type, sampling);
  sampling.hasNormalizedCoordinates &= ir::kSamplerFields[4].of(sampler) == 0;
  return view;
}

/// One channel as a 32-bit integer or an f32.
uint64_t widened(const uint8_t* bytes, Type type, bool readsNormalized) {
  const uint32_t width = ir::widthOf(type);
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, ir::sizeOf(type));
  if (width == 32) return bits;
  if (type == Type::F16) return encode(decode(bits, type), Type::F32);
  const auto value = static_cast<int64_t>(integerOf(bits, width, ir::isSigned(type)));
  if (!readsNormalized) return static_cast<uint32_t>(value);
  const auto largest = static_cast<double>(ir::lowBits(ir::isSigned(type) ? width - 1 : width));
  return encode(std::max(static_cast<double>(value) / largest, -1.0), Type::F32);
}

/// CUDA's weights have eight fractional bits.
double shareOf(double position) {
  return std::nearbyint((position - std::floor(position)) * 256) / 256;
}

/// The directions across a face of a cube, down it, and out of it.
constexpr std::array<Vector, 3> kFaces[] = {
    {{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}}, {{{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}}},
    {{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}},   {{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}},
    {{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}},  {{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}};

Vector onFace(int64_t face, const Vector& vector) {
  Vector parts{};
  for (size_t part = 0; part < 3; ++part) {
    for (size_t axis = 0; axis < 3; ++axis) {
      if (const double sign = kFaces[face][part][axis]; sign != 0)
        parts[part] = sign * vector[axis];
    }
  }
  return parts;
}

/// A tie goes to the later axis.
int64_t faceOf(const Vector& direction) {
  int64_t best = 4;
  for (const int64_t face : {5, 2, 3, 0, 1}) {
    if (onFace(face, direction)[2] > onFace(best, direction)[2]) best = face;
  }
  return best;
}

class Sampler {
 public:
  Sampler(const View& view, const Step& step, const Values& in)
      : view_(view),
        step_(step),
        arguments_(step, in),
        extent_(extentOf(view)),
        axes_(extent_.isCube ? 2 : ir::coordinateCount(*step.instruction)),
        isNormalized_(view.sampling.hasNormalizedCoordinates || ir::isCube(*step.instruction)),
        place_(Arguments::realOf(arguments_.coordinates)),
        gradients_(arguments_.gradients) {
    const bool isCube = ir::isCube(*step.instruction);
    const int64_t faces = isCube ? 6 : 1;
    if (extent_.hasSlices())
      slice_ = faces * std::min(arguments_.layer, extent_.sizeOfLevel(0)[2] / faces - 1);
    if (isCube) projectOnCube();
  }

  [[nodiscard]] uint64_t sample(uint32_t channel) const {
    const int64_t last = extent_.levels - 1;
    if (step_.types[1] == Type::S32) {
      Point at = Arguments::wholeOf(arguments_.coordinates);
      for (size_t axis = 0; axis < 3; ++axis)
        at[axis] = ir::signExtend(at[axis] + arguments_.offset[axis], 32);
      if (extent_.hasSlices()) at[2] = arguments_.layer;
      const auto number = std::clamp<int64_t>(ir::signExtend(arguments_.level, 32), 0, last);
      return fetch({view_, static_cast<uint32_t>(number)}, at, channel).value_or(0);
    }
    const runtime::Sampling& sampling = view_.sampling;
    double level = static_cast<float>(wantedLevel() + sampling.levelBias);
    level = std::min<double>(std::max<double>(level, sampling.lowestLevel), sampling.highestLevel);
    level = std::clamp<double>(level, 0, static_cast<double>(last));
    const auto first =
        static_cast<uint32_t>(std::floor(sampling.blendsLevels ? level : level + 0.5));
    const double share = sampling.blendsLevels ? shareOf(level) : 0;
    const uint64_t finer = sampleIn({view_, first}, channel);
    if (share == 0) return finer;
    const uint64_t coarser = sampleIn({view_, first + 1}, channel);
    return encode((1 - share) * decode(finer, Type::F32) + share * decode(coarser, Type::F32),
                  Type::F32);
  }

  /// Result `index` of `tld4`.
  [[nodiscard]] uint64_t gather(uint32_t index) const {
    constexpr uint32_t kCorners[] = {2, 3, 1, 0};
    const uint32_t channel = step_.has(Modifier::ChannelR)   ? 0
                             : step_.has(Modifier::ChannelG) ? 1
                             : step_.has(Modifier::B)        ? 2
                                                             : 3;
    const Level level(view_, 0);
    return around(level, cornerAt(level, 0.5, kCorners[index]), channel);
  }

 private:
  void projectOnCube() {
    const int64_t face = faceOf(place_);
    const auto [s, t, major] = onFace(face, place_);
    for (Vector& gradient : gradients_) {
      const auto [ds, dt, dMajor] = onFace(face, gradient);
      const double scale = 2 * major * major;
      gradient = {(ds * major - s * dMajor) / scale, (dt * major - t * dMajor) / scale, 0};
    }
    place_ = {(static_cast<float>(s / major) + 1) / 2, (static_cast<float>(t / major) + 1) / 2, 0};
    slice_ += face;
  }

  [[nodiscard]] double wantedLevel() const {
    double level = decode(arguments_.level, Type::F32);
    if (step_.has(Modifier::Grad)) {
      const auto length = [&](const Vector& step) {
        const auto along = [&](size_t axis) {
          return isNormalized_ ? step[axis] * extent_.size[axis] : step[axis];
        };
        return std::hypot(along(0), along(1), along(2));
      };
      level = std::log2(std::max(length(gradients_[0]), length(gradients_[1])));
    }
    return std::isnan(level) ? 0 : level;
  }

  [[nodiscard]] bool isSeamless() const { return extent_.isCube && view_.sampling.isSeamless; }

  [[nodiscard]] uint64_t sampleIn(const Level& level, uint32_t channel) const {
    if (!view_.sampling.filtersLinearly) return addressed(level, cornerAt(level, 0, 0), channel);
    double sum = 0;
    for (uint32_t corner = 0; corner < 1U << axes_; ++corner) {
      double weight = 1;
      for (uint32_t axis = 0; axis < axes_; ++axis) {
        const double share = shareOf(positionOn(level, axis) - 0.5);
        weight *= (corner >> axis & 1) != 0 ? share : 1 - share;
      }
      if (weight != 0) sum += weight * filteredTexel(level, corner, channel);
    }
    return encode(sum, Type::F32);
  }

  /// Past the corner of a seamless cube lies the mean of the three texels that meet there.
  [[nodiscard]] double filteredTexel(const Level& level, uint32_t corner, uint32_t channel) const {
    const auto valueOf = [&](uint32_t which) {
      return decode(around(level, cornerAt(level, 0.5, which), channel), Type::F32);
    };
    const Point at = cornerAt(level, 0.5, corner);
    if (!isSeamless() || isWithin(level, at, 0) || isWithin(level, at, 1)) return valueOf(corner);
    return (valueOf(corner ^ 1) + valueOf(corner ^ 2) + valueOf(corner ^ 3)) / 3;
  }

  static bool isWithin(const Level& level, const Point& at, size_t axis) {
    return at[axis] >= 0 && at[axis] < level.size[axis];
  }

  /// In texels.
  [[nodiscard]] double positionOn(const Level& level, uint32_t axis) const {
    double position = place_[axis];
    const AddressMode mode = addressModeOf(view_, axis);
    if (mode == AddressMode::Wrap || mode == AddressMode::Mirror) position = std::fmod(position, 2);
    const auto size = static_cast<double>(level.size[axis]);
    position =
        static_cast<float>(position * (isNormalized_ ? size : size / extent_.sizeOfLevel(0)[axis]));
    return std::isnan(position) ? 0 : std::clamp(position, -0x1p40, 0x1p40);
  }

  /// Each bit of `corner` steps one texel along its axis.
  [[nodiscard]] Point cornerAt(const Level& level, double shift, uint32_t corner) const {
    Point at{0, 0, slice_};
    for (uint32_t axis = 0; axis < axes_; ++axis)
      at[axis] = static_cast<int64_t>(std::floor(positionOn(level, axis) - shift)) +
                 (corner >> axis & 1) + arguments_.offset[axis];
    return at;
  }

  /// One of the texels around a position, which may lie on the next face of a seamless cube.
  [[nodiscard]] uint64_t around(const Level& level, Point at, uint32_t channel) const {
    if (!isSeamless()) return addressed(level, at, channel);
    const auto side = static_cast<double>(level.size[0]);
    if (!isWithin(level, at, 0)) at[1] = std::clamp<int64_t>(at[1], 0, level.size[1] - 1);
    const auto& [across, down, out] = kFaces[at[2] % 6];
    const auto centre = [&](size_t axis) {
      return (2 * static_cast<double>(at[axis]) + 1) / side - 1;
    };
    Vector direction{};
    for (size_t axis = 0; axis < 3; ++axis)
      direction[axis] = centre(0) * across[axis] + centre(1) * down[axis] + out[axis];
    const int64_t face = faceOf(direction);
    const Vector parts = onFace(face, direction);
    const auto texel = [&](size_t axis) {
      return static_cast<int64_t>((parts[axis] / parts[2] + 1) / 2 * side);
    };
    return addressed(level, {texel(0), texel(1), at[2] - at[2] % 6 + face}, channel);
  }

  [[nodiscard]] uint64_t addressed(const Level& level, Point at, uint32_t channel) const {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const int64_t size = level.size[axis];
      if (size == 0) return 0;
      const int64_t inPeriod = (at[axis] % (2 * size) + 2 * size) % (2 * size);
      switch (addressModeOf(view_, axis)) {
        case AddressMode::Wrap: at[axis] = inPeriod % size; break;
        case AddressMode::Mirror:
          at[axis] = inPeriod < size ? inPeriod : 2 * size - 1 - inPeriod;
          break;
        case AddressMode::Clamp: at[axis] = std::clamp<int64_t>(at[axis], 0, size - 1); break;
        case AddressMode::Border: break;
      }
    }
    return fetch(level, at, channel).value_or(view_.sampling.border[channel]);
  }

  /// Nothing if it is outside. A channel that is missing reads 0.
  [[nodiscard]] std::optional<uint64_t> fetch(const Level& level, Point at,
                                              uint32_t channel) const {
    if (channel >= level.format.channels) return 0;
    if (!isWithin(level, at, 0) || !isWithin(level, at, 1) || !isWithin(level, at, 2))
      return std::nullopt;
    const Type type = level.format.type;
    const runtime::Sampling& sampling = view_.sampling;
    at[0] = (at[0] * level.format.channels + channel) * ir::sizeOf(type);
    const uint64_t bits = widened(level.bytesAt(at), type, sampling.readsNormalized);
    if (!sampling.isSrgb || !sampling.readsNormalized || type != Type::U8 || channel == 3)
      return bits;
    const double encoded = decode(bits, Type::F32);
    return encode(encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4),
                  Type::F32);
  }

  const View& view_;
  const Step& step_;
  Arguments arguments_;
  runtime::Extent extent_;
  /// Of a layer or a face.
  uint32_t axes_;
  bool isNormalized_;
  Vector place_;
  std::array<Vector, 2> gradients_;
  int64_t slice_ = 0;
};

void readTexture(const View& view, const Step& step, const Values& in, Values& out) {
  const Sampler sampler(view, step, in);
  for (uint32_t i = 0; i < 4; ++i) {
    out[i] = step.is(Opcode::Tld4) ? sampler.gather(i) : sampler.sample(i);
    if (ir::isHalf(step.types[0])) out[i] = encode(decode(out[i], Type::F32), Type::F16);
  }
  if (step.types[0] != Type::F16x2) return;
  out[0] |= out[1] << 16;
  out[1] = out[2] | out[3] << 16;
}

uint64_t query(const View& view, const Step& step, const Values& in) {
  constexpr Modifier kExtents[] = {Modifier::Width, Modifier::Height, Modifier::Depth};
  constexpr Modifier kModes[] = {Modifier::AddressMode0, Modifier::AddressMode1,
                                 Modifier::AddressMode2};
  const runtime::Extent extent = extentOf(view);
  if (step.has(Modifier::ArraySize)) return extent.layers;
  if (step.has(Modifier::LevelCount)) return extent.levels;
  const auto level = static_cast<uint32_t>(
      step.has(Modifier::Level) ? std::min<uint64_t>(in[1], extent.levels - 1) : 0);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (step.has(kExtents[axis])) return extent.sizeOfLevel(level)[axis];
    if (step.has(kModes[axis])) return static_cast<uint64_t>(addressModeOf(view, axis));
  }
  const runtime::Sampling& sampling = view.sampling;
  return (step.has(Modifier::FilterMode) ? sampling.filtersLinearly
                                         : sampling.hasNormalizedCoordinates)
             ? 1
             : 0;
}

/// A surface instruction names no cube, and sees its faces as layers.
void checkGeometry(const Thread& thread, const View& view) {
  const ir::Instruction& access = *thread.step.instruction;
  const bool namesSlices = ir::hasLayer(access) || ir::isCube(access);
  if (namesSlices != view.extent.hasSlices())
    thread.fail(namesSlices ? "the image has no layers or faces"
                            : "the image has layers or faces, and the access names none");
  if (!view.isSurface && ir::isCube(access) != view.extent.isCube)
    thread.fail(view.extent.isCube ? "the texture is a cube" : "the texture is not a cube");
}

/// Null if the access is out of range and is to be dropped.
uint8_t* locateInSurface(const Thread& thread, const View& view, const Values& in, int64_t size) {
  const Step& step = thread.step;
  const Level level(view, 0);
  const Arguments arguments(step, in);
  Point at = Arguments::wholeOf(arguments.coordinates);
  if (view.extent.hasSlices()) at[2] = arguments.layer;
  if (step.has(Modifier::Formatted)) at[0] *= view.format.bytes();
  if (at[0] % size != 0) thread.fail("the surface access is misaligned");
  const Point last{(level.pitch / size - 1) * size, level.size[1] - 1, level.size[2] - 1};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (at[axis] >= 0 && at[axis] <= last[axis]) continue;
    if (!step.has(Modifier::Clamp) && !step.has(Modifier::Zero))
      thread.fail("the surface access is out of range");
    if (step.has(Modifier::Zero) || last[axis] < 0) return nullptr;
    at[axis] = std::clamp<int64_t>(at[axis], 0, last[axis]);
  }
  return level.bytesAt(at);
}

uint64_t narrowed(uint64_t bits, Type type) {
  if (ir::isFloat(type)) return type == Type::F32 ? bits : encode(decode(bits, Type::F32), type);
  const bool isSigned = ir::isSigned(type);
  return static_cast<uint64_t>(
      saturate(integerOf(bits, 32, isSigned), ir::widthOf(type), isSigned));
}

void accessSurface(const Thread& thread, const View& view, const Values& in, Values& out) {
  const Step& step = thread.step;
  const uint32_t given = step.instruction->vectorLength();
  const bool isFormatted = step.has(Modifier::Formatted);
  const bool converts = isFormatted && !step.is(Opcode::Sured);
  const uint32_t count = converts ? view.format.channels : given;
  const uint32_t size = converts ? ir::sizeOf(view.format.type) : step.width / 8;
  uint8_t* bytes = locateInSurface(thread, view, in, int64_t{count} * size);
  std::fill_n(out.begin(), 4, 0);
  for (uint32_t i = 0; bytes != nullptr && i < count; ++i, bytes += size) {
    std::memcpy(&out[i], bytes, size);
    if (converts) out[i] = widened(bytes, view.format.type, false);
    if (step.is(Opcode::Suld)) continue;
    uint64_t bits = i < given ? in[step.sourceCount - given + i] : 0;
    if (converts) bits = narrowed(bits, view.format.type);
    if (step.is(Opcode::Sured))
      bits = combineIntegers(step, isFormatted ? ir::isSigned(view.format.type) : step.isSigned,
                             out[i], bits);
    std::memcpy(bytes, &bits, size);
  }
}

}  // namespace

void executeImage(const Thread& thread, const Values& in, Values& out) {
  const Step& step = thread.step;
  const ir::Module& module = thread.device().module;
  const ir::Operand& image = imageOperandOf(step);
  const Type held = image.base().isVariable() ? module.variables[image.base().id].type : Type::None;
  if (const auto* field =
          ir::queriedSamplerField(*step.instruction, held, module.hasIndependentSamplers)) {
    out[0] = field->of(heldBy(thread, image.base(), in[0]));
    return;
  }
  const View& view = viewOf(thread, in[0]);
  if (step.is(Opcode::Txq) || step.is(Opcode::Suq)) {
    out[0] = query(view, step, in);
    return;
  }
  checkGeometry(thread, view);
  if (view.isSurface) return accessSurface(thread, view, in, out);
  const ir::Operand* sampler = ir::samplerIn(image);
  readTexture(sampler != nullptr ? withSampler(view, heldBy(thread, *sampler, in[1])) : view, step,
              in, out);
}

}  // namespace ptxvk::reference
