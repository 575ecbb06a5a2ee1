#include "runtime/cuda/driver/images.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/compile/cache.h"
#include "runtime/core/error.h"
#include "runtime/core/physx.h"
#include "runtime/cuda/driver/device.h"
#include "runtime/files/files.h"
#include "translator/ptx/containers/containers.h"
#include "translator/ptx/link.h"

namespace ptxvk::cuda {
namespace {

[[noreturn]] void refuseMachineCode(std::string_view what) {
  constexpr std::string_view kRebuild =
      "rebuild the program with PTX, as with 'nvcc -arch=sm_75'. With NVRTC, load what nvrtcGetPTX "
      "gives instead of nvrtcGetCUBIN, and link it with cuLinkAddData instead of nvJitLink";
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

/// Version 2 also lists the fat binaries that nvlink made that one of, with a null at the end.
struct LinkedWrapper {
  Wrapper start;
  const void* const* parts;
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

/// This stops at a NUL, because PTX text may be shorter than the magic number.
bool startsWith(const void* start, const char* magic) {
  return std::strncmp(static_cast<const char*>(start), magic, std::strlen(magic)) == 0;
}

template <typename T>
T readAt(const void* start) {
  T value;
  std::memcpy(&value, start, sizeof(value));
  return value;
}

/// Ranks a module's versions of its PTX; the lowest is best. Like CUDA, it prefers the newest
/// architecture that the device supports. If all are too new, it takes the oldest of them.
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

bool isWrapper(const void* start) { return startsWith(start, "\xB1\x43\x62\x46"); }

std::string_view imageAt(const void* start) {
  require(start != nullptr, "the image is null");
  if (isWrapper(start)) return imageAt(readAt<Wrapper>(start).fatBinary);
  if (startsWith(start, "\x01\x5A\xE5\x1E")) return ptxIn(readAt<OldFatBinary>(start));
  const auto* bytes = static_cast<const char*>(start);
  if (!startsWith(start, "\x50\xED\x55\xBA")) return bytes;
  const auto header = readAt<FatBinaryHeader>(start);
  return {bytes, static_cast<size_t>(header.headerBytes + header.entryBytes)};
}

std::vector<std::string> bestOfEach(containers::Contents& contents) {
  std::vector<std::string> texts;
  texts.reserve(contents.modules.size());
  for (containers::EmbeddedModule& module : contents.modules)
    texts.push_back(std::move(*std::ranges::min_element(module.alternatives, {}, distanceOf)));
  return texts;
}

SourceFile named(std::string text) {
  return {fmt::format("module-{:.8}.ptx", runtime::digestOf({text})), std::move(text)};
}

}  // namespace

SourceFile sourceAt(const void* start) {
  require(start != nullptr, "the image is null");
  std::vector<SourceFile> units;
  const bool isLinked = isWrapper(start) && readAt<Wrapper>(start).version == 2;
  for (const auto* part = isLinked ? readAt<LinkedWrapper>(start).parts : nullptr;
       part != nullptr && *part != nullptr; ++part) {
    // A part that has only machine code is skipped. That becomes an error only if a kernel needs
    // something that it defines.
    containers::Contents contents = containers::findPtx(imageAt(*part));
    for (std::string& text : bestOfEach(contents)) units.push_back(named(std::move(text)));
  }
  return units.empty() ? named(ptxIn(imageAt(start))) : link(units);
}

std::string ptxIn(std::string_view image) {
  if (image.starts_with("\177ELF")) refuseMachineCode("a module is machine code");
  return std::move(everyPtxIn(image)[0]);
}

std::vector<std::string> everyPtxIn(std::string_view input) {
  if (!containers::isBinary(input)) return {std::string(input)};
  containers::Contents contents = containers::findPtx(input);
  if (!contents.modules.empty()) return bestOfEach(contents);
  if (!contents.problems.empty()) throw Failure{Result::InvalidImage, contents.problems[0]};
  require(!contents.machineCodeOnly.empty(), "a module holds no PTX", Result::InvalidImage);
  refuseMachineCode(fmt::format("a module has only machine code, for sm_{}",
                                fmt::join(contents.machineCodeOnly, ", sm_")));
}

std::string readImage(const char* path) {
  try {
    return runtime::readText(&at(path));
  } catch (const runtime::InputError& error) {
    throw Failure{Result::FileNotFound, error.what()};
  }
}

}  // namespace ptxvk::cuda
