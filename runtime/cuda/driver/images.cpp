#include "runtime/cuda/driver/images.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/cuda/driver/device.h"
#include "translator/containers/containers.h"

namespace ptxvk::cuda {
namespace {

constexpr const char* kRemedy =
    "which cannot be translated; rebuild the program with PTX, as with 'nvcc -arch=sm_75', and "
    "without -rdc";

struct Wrapper {
  uint32_t magic, version;
  const void* fatBinary;
};

struct FatBinaryHeader {
  uint32_t magic;
  uint16_t version, headerBytes;
  uint64_t entryBytes;
};

/// Text may be shorter than a magic number.
bool startsWith(const void* start, const char* magic) {
  return std::strncmp(static_cast<const char*>(start), magic, std::strlen(magic)) == 0;
}

template <typename T>
T readAt(const void* start) {
  T value;
  std::memcpy(&value, start, sizeof(value));
  return value;
}

/// As CUDA, prefers the newest target that the device has. Failing that, the nearest will do.
long distanceOf(const std::string& ptx) {
  constexpr std::string_view kTarget = ".target sm_";
  const size_t at = ptx.find(kTarget);
  const long target =
      at == std::string::npos ? 0 : std::strtol(ptx.c_str() + at + kTarget.size(), nullptr, 10);
  return target <= kArchitecture ? kArchitecture - target : target;
}

}  // namespace

std::string_view imageAt(const void* start) {
  require(start != nullptr, "the image is null");
  if (startsWith(start, "\xB1\x43\x62\x46")) return imageAt(readAt<Wrapper>(start).fatBinary);
  const auto* bytes = static_cast<const char*>(start);
  if (!startsWith(start, "\x50\xED\x55\xBA")) return bytes;
  const auto header = readAt<FatBinaryHeader>(start);
  return {bytes, static_cast<size_t>(header.headerBytes + header.entryBytes)};
}

std::string ptxIn(std::string_view image) {
  if (image.starts_with("\177ELF"))
    throw Failure{Result::NoBinary, fmt::format("a module is machine code, {}", kRemedy)};
  if (!containers::isBinary(image)) return std::string(image);
  containers::Contents contents = containers::findPtx(image);
  if (!contents.modules.empty()) {
    return std::move(*std::ranges::min_element(contents.modules[0].alternatives, {}, distanceOf));
  }
  if (!contents.problems.empty()) throw Failure{Result::InvalidImage, contents.problems[0]};
  require(!contents.machineCodeOnly.empty(), "a module holds no PTX", Result::InvalidImage);
  throw Failure{Result::NoBinary,
                fmt::format("a module has only machine code, for sm_{}, {}",
                            fmt::join(contents.machineCodeOnly, ", sm_"), kRemedy)};
}

}  // namespace ptxvk::cuda
