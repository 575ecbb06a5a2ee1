// `cudaDeviceProp`, whose layout changes with every major version.
#include <cstring>

#include "runtime/cuda/cudart/call.h"

namespace ptxvk::cuda::cudart {
namespace {

constexpr int kNever = INT32_MAX;

/// A run of fields that hold attributes with consecutive numbers.
struct Fields {
  int firstAttribute;
  int count = 1;
  bool areSizes = false;
  /// The versions of the runtime that have these fields.
  int since = 0;
  int until = kNever;
};

constexpr Fields size(int attribute) { return {attribute, 1, true}; }
constexpr Fields before13(int attribute) { return {.firstAttribute = attribute, .until = 13000}; }
constexpr Fields since11(int attribute) { return {.firstAttribute = attribute, .since = 11000}; }

/// From the field after `totalGlobalMem` to the last that is ever other than 0.
// clang-format off
constexpr Fields kLayout[] = {
    // Limits of a launch, the clock, constant memory and the compute capability.
    size(8), {12}, {10}, size(11), {1, 7}, before13(13), size(9), {75, 2},
    // Alignments, and what kind of device it is.
    size(14), size(51), before13(15), {16}, before13(17), {18, 2}, before13(20),
    // Textures.
    {21}, {77}, before13(69), {22, 2}, {73, 2}, {70, 3}, {45, 2}, {24, 3}, {47, 3}, {52}, {42, 2},
    {27, 3}, {53, 2},
    // Surfaces.
    {55, 14}, size(30),
    // The bus, the memory and the caches.
    {31, 4}, {50}, {35}, {40, 2}, before13(36), {37, 2}, since11(108), {39}, {78, 3}, size(81),
    // Registers, managed memory and the later features.
    {82, 5}, before13(87), {88, 4}, {95}, before13(96), size(97), {100, 2}, since11(106),
    since11(109), {111, 1, true, 11000}, {99, 1, false, 12000}};
// clang-format on

constexpr size_t kNameBytes = 256;
/// The UUID, and Windows' own name for the device.
constexpr size_t kIdentityBytes = 32;
/// Versions 12 and 13 end in spare fields. An older one ends with `kLayout`.
constexpr size_t kBytesIn12 = 1032;
constexpr size_t kBytesIn13 = 1008;

void fill(char* properties, int device) {
  std::array<char, kBytesIn12> bytes{};
  check(cuDeviceGetName(bytes.data(), kNameBytes, device));
  size_t end = kNameBytes;
  if (kRuntimeVersion >= 10000) {
    check(cuDeviceGetUuid(&bytes[end], device));
    end += kIdentityBytes;
  }
  const auto append = [&](auto value) {
    end += (0 - end) % sizeof(value);
    std::memcpy(&bytes[end], &value, sizeof(value));
    end += sizeof(value);
  };
  size_t memory = 0;
  check(cuDeviceTotalMem_v2(&memory, device));
  append(memory);
  for (const Fields& fields : kLayout) {
    if (kRuntimeVersion < fields.since || kRuntimeVersion >= fields.until) continue;
    for (int i = 0; i < fields.count; ++i) {
      int value = 0;
      check(cuDeviceGetAttribute(&value, Attribute{fields.firstAttribute + i}, device));
      fields.areSizes ? append(static_cast<size_t>(value)) : append(value);
    }
  }
  if (kRuntimeVersion >= 12000) end = kRuntimeVersion >= 13000 ? kBytesIn13 : kBytesIn12;
  std::memcpy(properties, bytes.data(), end);
}

}  // namespace

extern "C" Error CUDAAPI cudaGetDeviceProperties(void* properties, int device) {
  return serve<Needs::Driver>([&] { fill(&at(static_cast<char*>(properties)), device); });
}

}  // namespace ptxvk::cuda::cudart
