// The runtime's many functions for copying and filling memory.
#include <algorithm>
#include <optional>

#include "runtime/cuda/cudart/registry.h"
#include "runtime/cuda/cudart/textures.h"

namespace ptxvk::cuda::cudart {
namespace {

/// The stream of an asynchronous call.
using Ordering = std::optional<Handle>;

CopySide memory(const void* start, size_t pitch = 0) {
  return {.type = kUnifiedMemory, .host = start, .device = addressOf(start), .pitch = pitch};
}

CopySide array(Handle handle, size_t xBytes, size_t y) {
  return {.xBytes = xBytes, .y = y, .type = kArrayMemory, .array = handle};
}

CopySide symbol(const void* shadow, size_t offset, size_t bytes) {
  const Symbol found = symbolOf(shadow);
  require(offset <= found.size && bytes <= found.size - offset, "the copy leaves the variable");
  return {.type = kDeviceMemory, .device = found.start + offset};
}

void place(CopySide& side, Direction direction, bool isOnDevice, const Size3& size) {
  if (side.type != kArrayMemory && (size.y > 1 || size.z > 1))
    require(side.pitch >= size.x, "the pitch is less than a row", Result::InvalidPitch);
  if (direction == kAnyDirection) return;
  require(side.type == kUnifiedMemory || isOnDevice, "an array or a variable is on the device",
          Result::InvalidDirection);
  if (side.type == kUnifiedMemory) side.type = isOnDevice ? kDeviceMemory : kHostMemory;
}

void copy(CopySide to, CopySide from, const Size3& size, Direction direction, Ordering ordering) {
  const Direction last = kAddressSize == 64 ? kAnyDirection : kDeviceToDevice;
  require(direction >= kHostToHost && direction <= last, "there is no such direction",
          Result::InvalidDirection);
  place(to, direction, direction == kHostToDevice || direction == kDeviceToDevice, size);
  place(from, direction, direction == kDeviceToHost || direction == kDeviceToDevice, size);
  const Copy3D box{from, to, size.x, size.y, size.z};
  check(ordering ? cuMemcpy3DAsync_v2(&box, *ordering) : cuMemcpy3D_v2(&box));
}

void copyBox(const BoxCopy& box, Ordering ordering) {
  size_t elementBytes = 1;
  const auto sideOf = [&](const BoxCopy::Side& given) {
    require((given.array == Handle{}) != (given.memory.start == nullptr),
            "each side must be either an array or a pointer");
    CopySide side = memory(given.memory.start, given.memory.pitch);
    side.rowsPerSlice = given.memory.height;
    side.xBytes = given.position.x;
    if (given.array != Handle{}) {
      elementBytes = infoOfArray(given.array).texelBytes();
      side = array(given.array, given.position.x * elementBytes, 0);
    }
    side.y = given.position.y;
    side.z = given.position.z;
    return side;
  };
  const CopySide to = sideOf(box.to);
  const CopySide from = sideOf(box.from);
  copy(to, from, {box.size.x * elementBytes, box.size.y, box.size.z}, box.direction, ordering);
}

/// The bytes run on from the end of one row of the array to the start of the next.
void copyAlongRows(CopySide inArray, const void* start, size_t bytes, bool isToArray,
                   Direction direction, Ordering ordering) {
  const ArrayInfo info = infoOfArray(inArray.array);
  const size_t rowBytes = info.size.x * info.texelBytes();
  require(inArray.xBytes < rowBytes, "the copy leaves the array");
  for (size_t done = 0; done < bytes; inArray.xBytes = 0) {
    const size_t width = std::min(bytes - done, rowBytes - inArray.xBytes);
    const size_t height = width == rowBytes ? (bytes - done) / rowBytes : 1;
    const CopySide linear = memory(static_cast<const char*>(start) + done, width);
    copy(isToArray ? inArray : linear, isToArray ? linear : inArray, {width, height, 1}, direction,
         ordering);
    done += width * height;
    inArray.y += height;
  }
}

void fill(const PitchedPointer& to, int value, const Size3& size, Ordering ordering) {
  require(size.z <= 1 || size.y <= to.height, "a slice has too few rows");
  const auto byte = static_cast<uint8_t>(value);
  for (size_t z = 0; z < size.z; ++z) {
    const DevicePointer slice = addressOf(to.start) + z * to.pitch * to.height;
    check(ordering ? cuMemsetD2D8Async(slice, to.pitch, byte, size.x, size.y, *ordering)
                   : cuMemsetD2D8_v2(slice, to.pitch, byte, size.x, size.y));
  }
}

void copyToPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                Ordering ordering) {
  require(toDevice == 0 && fromDevice == 0, "there is only device 0", Result::InvalidDevice);
  copy(memory(to), memory(from), {bytes, 1, 1}, kDeviceToDevice, ordering);
}

}  // namespace

extern "C" {

Error CUDAAPI cudaMemcpy(void* to, const void* from, size_t bytes, Direction direction) {
  return serve([&] { copy(memory(to), memory(from), {bytes, 1, 1}, direction, {}); });
}

Error CUDAAPI cudaMemcpyAsync(void* to, const void* from, size_t bytes, Direction direction,
                              Handle stream) {
  return serve([&] { copy(memory(to), memory(from), {bytes, 1, 1}, direction, stream); });
}

Error CUDAAPI cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice,
                             size_t bytes) {
  return serve([&] { copyToPeer(to, toDevice, from, fromDevice, bytes, {}); });
}

Error CUDAAPI cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice,
                                  size_t bytes, Handle stream) {
  return serve([&] { copyToPeer(to, toDevice, from, fromDevice, bytes, stream); });
}

Error CUDAAPI cudaMemcpyToSymbol(const void* to, const void* from, size_t bytes, size_t offset,
                                 Direction direction) {
  return serve([&] {
    copy(symbol(to, offset, bytes), memory(from), {bytes, 1, 1}, direction, {});
  });
}

Error CUDAAPI cudaMemcpyToSymbolAsync(const void* to, const void* from, size_t bytes, size_t offset,
                                      Direction direction, Handle stream) {
  return serve([&] {
    copy(symbol(to, offset, bytes), memory(from), {bytes, 1, 1}, direction, stream);
  });
}

Error CUDAAPI cudaMemcpyFromSymbol(void* to, const void* from, size_t bytes, size_t offset,
                                   Direction direction) {
  return serve([&] {
    copy(memory(to), symbol(from, offset, bytes), {bytes, 1, 1}, direction, {});
  });
}

Error CUDAAPI cudaMemcpyFromSymbolAsync(void* to, const void* from, size_t bytes, size_t offset,
                                        Direction direction, Handle stream) {
  return serve([&] {
    copy(memory(to), symbol(from, offset, bytes), {bytes, 1, 1}, direction, stream);
  });
}

Error CUDAAPI cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch,
                           size_t width, size_t height, Direction direction) {
  return serve([&] {
    copy(memory(to, toPitch), memory(from, fromPitch), {width, height, 1}, direction, {});
  });
}

Error CUDAAPI cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                                size_t width, size_t height, Direction direction, Handle stream) {
  return serve([&] {
    copy(memory(to, toPitch), memory(from, fromPitch), {width, height, 1}, direction, stream);
  });
}

Error CUDAAPI cudaMemcpy2DToArray(Handle to, size_t x, size_t y, const void* from, size_t pitch,
                                  size_t width, size_t height, Direction direction) {
  return serve([&] {
    copy(array(to, x, y), memory(from, pitch), {width, height, 1}, direction, {});
  });
}

Error CUDAAPI cudaMemcpy2DToArrayAsync(Handle to, size_t x, size_t y, const void* from,
                                       size_t pitch, size_t width, size_t height,
                                       Direction direction, Handle stream) {
  return serve([&] {
    copy(array(to, x, y), memory(from, pitch), {width, height, 1}, direction, stream);
  });
}

Error CUDAAPI cudaMemcpy2DFromArray(void* to, size_t pitch, Handle from, size_t x, size_t y,
                                    size_t width, size_t height, Direction direction) {
  return serve([&] {
    copy(memory(to, pitch), array(from, x, y), {width, height, 1}, direction, {});
  });
}

Error CUDAAPI cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, Handle from, size_t x, size_t y,
                                         size_t width, size_t height, Direction direction,
                                         Handle stream) {
  return serve([&] {
    copy(memory(to, pitch), array(from, x, y), {width, height, 1}, direction, stream);
  });
}

Error CUDAAPI cudaMemcpy2DArrayToArray(Handle to, size_t toX, size_t toY, Handle from, size_t fromX,
                                       size_t fromY, size_t width, size_t height,
                                       Direction direction) {
  return serve([&] {
    copy(array(to, toX, toY), array(from, fromX, fromY), {width, height, 1}, direction, {});
  });
}

Error CUDAAPI cudaMemcpyToArray(Handle to, size_t x, size_t y, const void* from, size_t bytes,
                                Direction direction) {
  return serve([&] { copyAlongRows(array(to, x, y), from, bytes, true, direction, {}); });
}

Error CUDAAPI cudaMemcpyToArrayAsync(Handle to, size_t x, size_t y, const void* from, size_t bytes,
                                     Direction direction, Handle stream) {
  return serve([&] { copyAlongRows(array(to, x, y), from, bytes, true, direction, stream); });
}

Error CUDAAPI cudaMemcpyFromArray(void* to, Handle from, size_t x, size_t y, size_t bytes,
                                  Direction direction) {
  return serve([&] { copyAlongRows(array(from, x, y), to, bytes, false, direction, {}); });
}

Error CUDAAPI cudaMemcpyFromArrayAsync(void* to, Handle from, size_t x, size_t y, size_t bytes,
                                       Direction direction, Handle stream) {
  return serve([&] { copyAlongRows(array(from, x, y), to, bytes, false, direction, stream); });
}

Error CUDAAPI cudaMemcpy3D(const BoxCopy* box) {
  return serve([&] { copyBox(at(box), {}); });
}

Error CUDAAPI cudaMemcpy3DAsync(const BoxCopy* box, Handle stream) {
  return serve([&] { copyBox(at(box), stream); });
}

Error CUDAAPI cudaMemset(void* to, int value, size_t bytes) {
  return serve([&] { fill({to}, value, {bytes, 1, 1}, {}); });
}

Error CUDAAPI cudaMemsetAsync(void* to, int value, size_t bytes, Handle stream) {
  return serve([&] { fill({to}, value, {bytes, 1, 1}, stream); });
}

Error CUDAAPI cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serve([&] { fill({to, pitch}, value, {width, height, 1}, {}); });
}

Error CUDAAPI cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                Handle stream) {
  return serve([&] { fill({to, pitch}, value, {width, height, 1}, stream); });
}

Error CUDAAPI cudaMemset3D(PitchedPointer to, int value, Size3 size) {
  return serve([&] { fill(to, value, size, {}); });
}

Error CUDAAPI cudaMemset3DAsync(PitchedPointer to, int value, Size3 size, Handle stream) {
  return serve([&] { fill(to, value, size, stream); });
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
