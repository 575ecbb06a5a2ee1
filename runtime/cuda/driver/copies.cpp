// The driver's many functions for copying and filling memory, which all end in `transfer` or
// `fill`.
#include "runtime/cuda/driver/transfer.h"

namespace ptxvk::cuda {
namespace {

CopySide host(const void* pointer) { return {.type = kHostMemory, .host = pointer}; }
CopySide device(DevicePointer pointer) { return {.type = kDeviceMemory, .device = pointer}; }
CopySide unified(DevicePointer pointer) { return {.type = kUnifiedMemory, .device = pointer}; }

CopySide array(Handle handle, size_t offset) {
  return {.xBytes = offset, .type = kArrayMemory, .array = handle};
}

CopySide widened(const CopySide2D& side) {
  return {.xBytes = side.xBytes,
          .y = side.y,
          .type = side.type,
          .host = side.host,
          .device = side.device,
          .array = side.array,
          .pitch = side.pitch};
}

Result copyRow(const CopySide& to, const CopySide& from, size_t bytes, Ordering ordering = {},
               const char* function = __builtin_FUNCTION()) {
  return serve([&](Call& call) { transfer(call, {from, to, bytes, 1, 1}, ordering); }, function);
}

void copyRows(Call& call, const Copy2D& copy, Ordering ordering) {
  transfer(call, {widened(copy.from), widened(copy.to), copy.widthBytes, copy.height, 1}, ordering);
}

template <typename Element>
Result set(DevicePointer to, size_t pitch, Element value, size_t width, size_t height,
           Ordering ordering = {}, const char* function = __builtin_FUNCTION()) {
  const Fill rows{to, value, sizeof(Element), width, height, pitch};
  return serve([&](Call& call) { fill(call, rows, ordering); }, function);
}

}  // namespace

extern "C" {

Result CUDAAPI cuMemcpy(DevicePointer to, DevicePointer from, size_t bytes) {
  return copyRow(unified(to), unified(from), bytes);
}

Result CUDAAPI cuMemcpyAsync(DevicePointer to, DevicePointer from, size_t bytes, Handle stream) {
  return copyRow(unified(to), unified(from), bytes, stream);
}

Result CUDAAPI cuMemcpyHtoD_v2(DevicePointer to, const void* from, size_t bytes) {
  return copyRow(device(to), host(from), bytes);
}

Result CUDAAPI cuMemcpyHtoDAsync_v2(DevicePointer to, const void* from, size_t bytes,
                                    Handle stream) {
  return copyRow(device(to), host(from), bytes, stream);
}

Result CUDAAPI cuMemcpyDtoH_v2(void* to, DevicePointer from, size_t bytes) {
  return copyRow(host(to), device(from), bytes);
}

Result CUDAAPI cuMemcpyDtoHAsync_v2(void* to, DevicePointer from, size_t bytes, Handle stream) {
  return copyRow(host(to), device(from), bytes, stream);
}

Result CUDAAPI cuMemcpyDtoD_v2(DevicePointer to, DevicePointer from, size_t bytes) {
  return copyRow(device(to), device(from), bytes);
}

Result CUDAAPI cuMemcpyDtoDAsync_v2(DevicePointer to, DevicePointer from, size_t bytes,
                                    Handle stream) {
  return copyRow(device(to), device(from), bytes, stream);
}

Result CUDAAPI cuMemcpyPeer(DevicePointer to, Handle, DevicePointer from, Handle, size_t bytes) {
  return copyRow(device(to), device(from), bytes);
}

Result CUDAAPI cuMemcpyPeerAsync(DevicePointer to, Handle, DevicePointer from, Handle, size_t bytes,
                                 Handle stream) {
  return copyRow(device(to), device(from), bytes, stream);
}

Result CUDAAPI cuMemcpyHtoA_v2(Handle to, size_t toOffset, const void* from, size_t bytes) {
  return copyRow(array(to, toOffset), host(from), bytes);
}

Result CUDAAPI cuMemcpyHtoAAsync_v2(Handle to, size_t toOffset, const void* from, size_t bytes,
                                    Handle stream) {
  return copyRow(array(to, toOffset), host(from), bytes, stream);
}

Result CUDAAPI cuMemcpyAtoH_v2(void* to, Handle from, size_t fromOffset, size_t bytes) {
  return copyRow(host(to), array(from, fromOffset), bytes);
}

Result CUDAAPI cuMemcpyAtoHAsync_v2(void* to, Handle from, size_t fromOffset, size_t bytes,
                                    Handle stream) {
  return copyRow(host(to), array(from, fromOffset), bytes, stream);
}

Result CUDAAPI cuMemcpyDtoA_v2(Handle to, size_t toOffset, DevicePointer from, size_t bytes) {
  return copyRow(array(to, toOffset), device(from), bytes);
}

Result CUDAAPI cuMemcpyAtoD_v2(DevicePointer to, Handle from, size_t fromOffset, size_t bytes) {
  return copyRow(device(to), array(from, fromOffset), bytes);
}

Result CUDAAPI cuMemcpyAtoA_v2(Handle to, size_t toOffset, Handle from, size_t fromOffset,
                               size_t bytes) {
  return copyRow(array(to, toOffset), array(from, fromOffset), bytes);
}

Result CUDAAPI cuMemcpy2D_v2(const Copy2D* copy) {
  return serve([&](Call& call) { copyRows(call, at(copy), {}); });
}

Result CUDAAPI cuMemcpy2DAsync_v2(const Copy2D* copy, Handle stream) {
  return serve([&](Call& call) { copyRows(call, at(copy), stream); });
}

Result CUDAAPI cuMemcpy3D_v2(const Copy3D* copy) {
  return serve([&](Call& call) { transfer(call, at(copy), {}); });
}

Result CUDAAPI cuMemcpy3DAsync_v2(const Copy3D* copy, Handle stream) {
  return serve([&](Call& call) { transfer(call, at(copy), stream); });
}

Result CUDAAPI cuMemsetD8_v2(DevicePointer to, uint8_t value, size_t count) {
  return set(to, 0, value, count, 1);
}

Result CUDAAPI cuMemsetD8Async(DevicePointer to, uint8_t value, size_t count, Handle stream) {
  return set(to, 0, value, count, 1, stream);
}

Result CUDAAPI cuMemsetD2D8_v2(DevicePointer to, size_t pitch, uint8_t value, size_t width,
                               size_t height) {
  return set(to, pitch, value, width, height);
}

Result CUDAAPI cuMemsetD2D8Async(DevicePointer to, size_t pitch, uint8_t value, size_t width,
                                 size_t height, Handle stream) {
  return set(to, pitch, value, width, height, stream);
}

Result CUDAAPI cuMemsetD16_v2(DevicePointer to, uint16_t value, size_t count) {
  return set(to, 0, value, count, 1);
}

Result CUDAAPI cuMemsetD16Async(DevicePointer to, uint16_t value, size_t count, Handle stream) {
  return set(to, 0, value, count, 1, stream);
}

Result CUDAAPI cuMemsetD2D16_v2(DevicePointer to, size_t pitch, uint16_t value, size_t width,
                                size_t height) {
  return set(to, pitch, value, width, height);
}

Result CUDAAPI cuMemsetD2D16Async(DevicePointer to, size_t pitch, uint16_t value, size_t width,
                                  size_t height, Handle stream) {
  return set(to, pitch, value, width, height, stream);
}

Result CUDAAPI cuMemsetD32_v2(DevicePointer to, uint32_t value, size_t count) {
  return set(to, 0, value, count, 1);
}

Result CUDAAPI cuMemsetD32Async(DevicePointer to, uint32_t value, size_t count, Handle stream) {
  return set(to, 0, value, count, 1, stream);
}

Result CUDAAPI cuMemsetD2D32_v2(DevicePointer to, size_t pitch, uint32_t value, size_t width,
                                size_t height) {
  return set(to, pitch, value, width, height);
}

Result CUDAAPI cuMemsetD2D32Async(DevicePointer to, size_t pitch, uint32_t value, size_t width,
                                  size_t height, Handle stream) {
  return set(to, pitch, value, width, height, stream);
}

}  // extern "C"

}  // namespace ptxvk::cuda
