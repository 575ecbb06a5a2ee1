#include "runtime/cuda/driver/images.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/core/physx.h"
#include "runtime/cuda/driver/device.h"
#include "translator/ptx/containers/containers.h"

namespace ptxvk::cuda {
namespace {

[[noreturn]] void refuseMachineCode(std::string_view what) {
  constexpr std::string_view kRebuild =
      "rebuild the program with PTX, as with 'nvcc -arch=sm_75', and without -rdc";
#ifdef _WIN32
  const std::string remedy =
      fmt::format("For a game, {}. Otherwise {}", runtime::kInstallSystemSoftware, kRebuild);
  throw Failure{Result::NoBinary, fmt::format("{}, which cannot be translated. {}", what, remedy)};
#else
  throw Failure{Result::NoBinary,
                fmt::format("{}, which cannot be translated; {}", what, kRebuild)};
#endif
}

struct Wrapper {
  uint32_t magic, version;
  const void* fatBinary;
};

struct FatBinaryHeader {
  uint32_t magic;
  uint16_t version, headerBytes;
  uint64_t entryBytes;
};

/// The fat binary of CUDA 2 and 3, which points to its parts.
struct OldFatBinary {
  /// A table of these ends with one that has no target.
  struct Entry {
    const char *target, *text;
  };

  unsigned long magic, version, gpuVersion;
  const char *key, *sourceName, *options;
  const Entry* ptx;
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
long distanceOf(std::string_view ptx) {
  constexpr std::string_view kTarget = ".target sm_";
  const size_t at = ptx.find(kTarget);
  const long target =
      at == std::string::npos ? 0 : std::strtol(ptx.data() + at + kTarget.size(), nullptr, 10);
  return target <= kArchitecture ? kArchitecture - target : target;
}

std::string_view ptxIn(const OldFatBinary& binary) {
  std::vector<std::string_view> texts;
  for (const auto* entry = binary.ptx; entry != nullptr && entry->target != nullptr; ++entry) {
    if (entry->text != nullptr) texts.emplace_back(entry->text);
  }
  if (texts.empty()) refuseMachineCode("a module of CUDA 2 or 3 has only machine code");
  return std::ranges::min(texts, {}, distanceOf);
}

}  // namespace

std::string_view imageAt(const void* start) {
  require(start != nullptr, "the image is null");
  if (startsWith(start, "\xB1\x43\x62\x46")) return imageAt(readAt<Wrapper>(start).fatBinary);
  if (startsWith(start, "\x01\x5A\xE5\x1E")) return ptxIn(readAt<OldFatBinary>(start));
  const auto* bytes = static_cast<const char*>(start);
  if (!startsWith(start, "\x50\xED\x55\xBA")) return bytes;
  const auto header = readAt<FatBinaryHeader>(start);
  return {bytes, static_cast<size_t>(header.headerBytes + header.entryBytes)};
}

std::string ptxIn(std::string_view image) {
  if (image.starts_with("\177ELF")) refuseMachineCode("a module is machine code");
  if (!containers::isBinary(image)) return std::string(image);
  containers::Contents contents = containers::findPtx(image);
  if (!contents.modules.empty()) {
    return std::move(*std::ranges::min_element(contents.modules[0].alternatives, {}, distanceOf));
  }
  if (!contents.problems.empty()) throw Failure{Result::InvalidImage, contents.problems[0]};
  require(!contents.machineCodeOnly.empty(), "a module holds no PTX", Result::InvalidImage);
  refuseMachineCode(fmt::format("a module has only machine code, for sm_{}",
                                fmt::join(contents.machineCodeOnly, ", sm_")));
}

}  // namespace ptxvk::cuda
