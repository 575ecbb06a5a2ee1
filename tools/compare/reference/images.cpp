#include <algorithm>
#include <cmath>
#include <cstring>

#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/thread.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;
using runtime::AddressMode;
using Point = std::array<int64_t, 3>;

const View& viewOf(const Thread& thread, uint64_t handle) {
  const Step& step = thread.step;
  const bool needsTexture = step.is(Opcode::Tex) || step.is(Opcode::Tld4) || step.is(Opcode::Txq);
  const std::string kind = needsTexture ? "texture" : "surface";
  const ir::Operand& named = step.instruction->operands[step.resultCount == 0 ? 0 : 1].base();
  if (named.isVariable()) {
    const ir::Variable& variable = thread.device().module.variables[named.id];
    // A reference is a variable that holds the handle.
    handle = thread.load(thread.locate(variable.space, handle, 8, 1, Use::Read), 0, 8);
    if (handle == 0) thread.fail("no " + kind + " is bound to '" + variable.name + "'");
  } else if (const Place reference = thread.find(ir::Space::Global, handle, 8);
             reference.region != nullptr) {
    // `mov` of a reference gives its address.
    handle = thread.load(reference, 0, 8);
  }
  const auto found = thread.device().views.find(handle);
  if (found == thread.device().views.end() || found->second.isSurface == needsTexture)
    thread.fail(std::to_string(handle) + " is not the handle of a " + kind);
  return found->second;
}

uint32_t dimensionsOf(const Step& step) {
  return step.has(Modifier::Dim3) ? 3 : step.has(Modifier::Dim2) ? 2 : 1;
}

Point wholeCoordinates(const Step& step, const Values& in) {
  Point at{};
  for (uint32_t axis = 0; axis < dimensionsOf(step); ++axis)
    at[axis] = ir::signExtend(in[1 + axis], 32);
  return at;
}

/// `at[0]` counts bytes.
uint8_t* bytesAt(const View& view, const Point& at) {
  const auto row = static_cast<uint64_t>(at[2] * view.extent.size[1] + at[1]);
  return view.texels.bytes() + row * view.pitch + at[0];
}

/// Only normalized coordinates repeat.
AddressMode addressModeOf(const View& view, uint32_t axis) {
  const AddressMode mode = view.sampling.addressModes[axis];
  const bool applies = view.sampling.hasNormalizedCoordinates || mode == AddressMode::Border;
  return applies && axis < view.extent.dimensions ? mode : AddressMode::Clamp;
}

class Sampler {
 public:
  Sampler(const View& view, const Step& step, const Values& in)
      : view_(view), step_(step), in_(in) {}

  [[nodiscard]] uint64_t sample(uint32_t channel) const {
    if (step_.types[1] == Type::S32) return fetch(wholeCoordinates(step_, in_), channel);
    if (!view_.sampling.filtersLinearly) return fetch(addressed(cornerAt(0, 0)), channel);
    double sum = 0;
    for (uint32_t corner = 0; corner < 1U << dimensionsOf(step_); ++corner) {
      double weight = 1;
      for (uint32_t axis = 0; axis < dimensionsOf(step_); ++axis) {
        const double position = positionOn(axis) - 0.5;
        // CUDA's weights have eight fractional bits.
        const double share = std::nearbyint((position - std::floor(position)) * 256) / 256;
        weight *= (corner >> axis & 1) != 0 ? share : 1 - share;
      }
      if (weight != 0)
        sum += weight * decode(fetch(addressed(cornerAt(0.5, corner)), channel), Type::F32);
    }
    return encode(sum, Type::F32);
  }

  /// Result `index` of `tld4`.
  [[nodiscard]] uint64_t gather(uint32_t index) const {
    constexpr uint32_t kCorners[] = {2, 3, 1, 0};
    const uint32_t channel = step_.has(Modifier::ChannelR)   ? 0
                             : step_.has(Modifier::ChannelG) ? 1
                             : step_.has(Modifier::B)        ? 2
                                                             : 3;
    return fetch(addressed(cornerAt(0.5, kCorners[index])), channel);
  }

 private:
  /// In texels.
  [[nodiscard]] double positionOn(uint32_t axis) const {
    double position = decode(in_[1 + axis], Type::F32);
    const AddressMode mode = addressModeOf(view_, axis);
    if (mode == AddressMode::Wrap || mode == AddressMode::Mirror) position = std::fmod(position, 2);
    if (view_.sampling.hasNormalizedCoordinates)
      position = static_cast<float>(position * view_.extent.size[axis]);
    return std::isnan(position) ? 0 : std::clamp(position, -0x1p40, 0x1p40);
  }

  /// Each bit of `corner` steps one texel along its axis.
  [[nodiscard]] Point cornerAt(double shift, uint32_t corner) const {
    Point at{};
    for (uint32_t axis = 0; axis < dimensionsOf(step_); ++axis)
      at[axis] = static_cast<int64_t>(std::floor(positionOn(axis) - shift)) + (corner >> axis & 1);
    return at;
  }

  [[nodiscard]] Point addressed(Point at) const {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const int64_t size = view_.extent.size[axis];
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
    return at;
  }

  /// As a 32-bit integer or an f32. What is outside, or a channel that is missing, reads 0.
  [[nodiscard]] uint64_t fetch(Point at, uint32_t channel) const {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (at[axis] < 0 || at[axis] >= view_.extent.size[axis]) return 0;
    }
    if (channel >= view_.format.channels) return 0;
    const Type type = view_.format.type;
    const uint32_t width = ir::widthOf(type);
    at[0] = (at[0] * view_.format.channels + channel) * ir::sizeOf(type);
    uint64_t bits = 0;
    std::memcpy(&bits, bytesAt(view_, at), ir::sizeOf(type));
    if (width == 32) return bits;
    if (type == Type::F16) return encode(decode(bits, type), Type::F32);
    const auto value = static_cast<int64_t>(integerOf(bits, width, ir::isSigned(type)));
    if (!view_.sampling.readsNormalized) return static_cast<uint32_t>(value);
    const auto largest = static_cast<double>(ir::lowBits(ir::isSigned(type) ? width - 1 : width));
    return encode(std::max(static_cast<double>(value) / largest, -1.0), Type::F32);
  }

  const View& view_;
  const Step& step_;
  const Values& in_;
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

uint64_t query(const View& view, const Step& step) {
  constexpr Modifier kExtents[] = {Modifier::Width, Modifier::Height, Modifier::Depth};
  constexpr Modifier kModes[] = {Modifier::AddressMode0, Modifier::AddressMode1,
                                 Modifier::AddressMode2};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (step.has(kExtents[axis])) return view.extent.size[axis];
    if (step.has(kModes[axis])) return static_cast<uint64_t>(addressModeOf(view, axis));
  }
  const runtime::Sampling& sampling = view.sampling;
  return (step.has(Modifier::FilterMode) ? sampling.filtersLinearly
                                         : sampling.hasNormalizedCoordinates)
             ? 1
             : 0;
}

/// Null if the access is out of range and is to be dropped.
uint8_t* locateInSurface(const Thread& thread, const View& view, const Values& in, int64_t size) {
  const Step& step = thread.step;
  Point at = wholeCoordinates(step, in);
  if (step.has(Modifier::Formatted)) at[0] *= view.format.bytes();
  if (at[0] % size != 0) thread.fail("the surface access is misaligned");
  const Point last{(static_cast<int64_t>(view.pitch) / size - 1) * size,
                   int64_t{view.extent.size[1]} - 1, int64_t{view.extent.size[2]} - 1};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (at[axis] >= 0 && at[axis] <= last[axis]) continue;
    if (!step.has(Modifier::Clamp) && !step.has(Modifier::Zero))
      thread.fail("the surface access is out of range");
    if (step.has(Modifier::Zero) || last[axis] < 0) return nullptr;
    at[axis] = std::clamp<int64_t>(at[axis], 0, last[axis]);
  }
  return bytesAt(view, at);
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
  const bool converts = isFormatted && step.is(Opcode::Sust);
  const uint32_t count = converts ? view.format.channels : given;
  const uint32_t size = converts ? ir::sizeOf(view.format.type) : step.width / 8;
  uint8_t* bytes = locateInSurface(thread, view, in, int64_t{count} * size);
  std::fill_n(out.begin(), count, 0);
  for (uint32_t i = 0; bytes != nullptr && i < count; ++i, bytes += size) {
    std::memcpy(&out[i], bytes, size);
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
  const View& view = viewOf(thread, in[0]);
  if (step.is(Opcode::Txq) || step.is(Opcode::Suq)) {
    out[0] = query(view, step);
  } else if (view.isSurface) {
    accessSurface(thread, view, in, out);
  } else {
    readTexture(view, step, in, out);
  }
}

}  // namespace ptxvk::reference
