#include "translator/ptx/containers/containers.h"

#include <fmt/format.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>
#include <stdexcept>

#include "translator/file_kinds.h"
#include "translator/limits.h"
#include "translator/ptx/parser/parser.h"

namespace ptxvk::containers {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMostProblems = 20;

/// The magic number, version 1 and a header of 16 bytes. The size of the entries follows.
constexpr std::string_view kFatBinaryStart{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
constexpr size_t kFatBinaryHeaderBytes = 16;

struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes;
  uint32_t optionsAt;
  uint32_t ptxVersion;
  uint32_t architecture;
  uint32_t nameAt;
  uint32_t nameBytes;
  uint64_t flags;
  uint64_t obfuscationKey;
  uint64_t plainBytes;
};

constexpr uint16_t kPtxEntry = 1;
constexpr uint16_t kMachineCodeEntry = 2;
/// The header of CUDA 4, which ends after `flags`.
constexpr uint32_t kShortestEntryHeader = 48;
constexpr uint64_t kZlibFlag = 0x1000;
constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstandardFlag = 0x8000;

template <typename T>
T readAt(std::string_view bytes, size_t at) {
  T value{};
  if (at < bytes.size())
    std::memcpy(&value, bytes.data() + at, std::min(sizeof(T), bytes.size() - at));
  return value;
}

std::string pastTheLimit() {
  return fmt::format("would unpack past the limit of {} MiB", limits::kSourceBytes >> 20);
}

/// nvcc links one with no code into every program.
bool isEmptyCubin(std::string_view payload) {
  return payload.starts_with("\177ELF") && payload.find(".text.") == kNowhere;
}

class Finder {
 public:
  enum class Job : uint8_t { Measure, Unpack };

  Finder(std::string_view file, Job job) : file_(file), job_(job) {}

  [[nodiscard]] bool isPastTheLimit() const { return unpackedBytes_ > limits::kSourceBytes; }

  Contents run() {
    size_t plainFrom = 0;
    for (size_t at = file_.find(kFatBinaryStart); at != kNowhere && !givesUp();
         at = file_.find(kFatBinaryStart, at)) {
      findPlainText(file_.substr(plainFrom, at - plainFrom));
      at = plainFrom = readFatBinary(at);
    }
    if (givesUp()) {
      contents_.problems.emplace_back("the rest of the file was not read");
    } else {
      findPlainText(file_.substr(plainFrom));
    }
    noteCubin();
    return std::move(contents_);
  }

 private:
  [[nodiscard]] bool givesUp() const {
    return contents_.problems.size() >= kMostProblems || isPastTheLimit();
  }

  /// Returns where to go on searching.
  size_t readFatBinary(size_t start) {
    const auto size = readAt<uint64_t>(file_, start + kFatBinaryStart.size());
    std::string_view entries = file_.substr(std::min(file_.size(), start + kFatBinaryHeaderBytes));
    const auto first = readAt<EntryHeader>(entries, 0);
    // CUDA's own runtime holds the magic number as a constant.
    if (first.kind == 0 || first.version != 0x101) return start + 1;

    EmbeddedModule module;
    std::set<uint32_t> machineCode;
    const bool isCutShort = size > entries.size();
    for (entries = entries.substr(0, size); !entries.empty();) {
      if (givesUp()) return file_.size();
      const auto headerBytes = readAt<EntryHeader>(entries, 0).headerBytes;
      const auto header = readAt<EntryHeader>(entries.substr(0, headerBytes), 0);
      if (headerBytes < kShortestEntryHeader || headerBytes > entries.size() ||
          header.paddedBytes > entries.size() - headerBytes)
        break;
      const std::string_view payload = entries.substr(headerBytes, header.paddedBytes);
      if (header.kind == kMachineCodeEntry && !isEmptyCubin(payload))
        machineCode.insert(header.architecture);
      try {
        if (header.kind == kPtxEntry) module.alternatives.push_back(textOf(header, payload));
      } catch (const std::runtime_error& error) {
        contents_.problems.push_back(
            fmt::format("the PTX in the fat binary at byte {} {}", start, error.what()));
      }
      entries.remove_prefix(headerBytes + header.paddedBytes);
    }
    const bool isDamaged = isCutShort || !entries.empty();
    if (isDamaged)
      contents_.problems.push_back(
          fmt::format("the fat binary at byte {} is damaged or cut short", start));
    module.alternatives.empty() ? contents_.machineCodeOnly.merge(machineCode)
                                : contents_.modules.push_back(std::move(module));
    return isCutShort ? file_.size() : start + kFatBinaryHeaderBytes + size;
  }

  std::string textOf(const EntryHeader& header, std::string_view payload) {
    if (header.obfuscationKey != 0) throw std::runtime_error("is obfuscated");
    if ((header.flags & kZlibFlag) != 0)
      throw std::runtime_error("is compressed with zlib, which is not supported");
    std::string text(job_ == Job::Unpack ? payload : "");
    if ((header.flags & (kLz4Flag | kZstandardFlag)) != 0) {
      // One impossible size may be damage, and does not count against the other entries.
      if (header.plainBytes > limits::kSourceBytes) throw std::runtime_error(pastTheLimit());
      unpackedBytes_ += header.plainBytes;
      if (job_ == Job::Measure) return text;
      payload = payload.substr(0, header.compressedBytes);
      text.resize(header.plainBytes);
      const size_t size =
          (header.flags & kLz4Flag) != 0
              ? static_cast<size_t>(LZ4_decompress_safe(payload.data(), text.data(),
                                                        static_cast<int>(payload.size()),
                                                        static_cast<int>(text.size())))
              : ZSTD_decompress(text.data(), text.size(), payload.data(), payload.size());
      // Both libraries report an error as a huge size.
      if (size > text.size()) throw std::runtime_error("is damaged");
      text.resize(size);
    }
    text.resize(std::min(text.size(), text.find('\0')));
    return text;
  }

  /// The oldest toolkits, and programs that use the driver API, keep PTX as a C string.
  void findPlainText(std::string_view bytes) {
    if (job_ == Job::Measure) return;
    for (size_t at = bytes.find(".version "); at != kNowhere; at = bytes.find(".version ", at)) {
      const std::string_view text = bytes.substr(at, bytes.find('\0', at) - at);
      const size_t target = text.find(".target");
      if (target != kNowhere && text.find(".entry", target) != kNowhere &&
          text.find('\n') < target) {
        contents_.modules.push_back({{std::string(text)}});
      }
      at += text.size();
    }
  }

  void noteCubin() {
    constexpr uint16_t kCudaMachine = 190;
    if (!file_.starts_with("\177ELF") || readAt<uint16_t>(file_, 18) != kCudaMachine) return;
    const auto flags = readAt<uint32_t>(file_, readAt<uint8_t>(file_, 4) == 1 ? 36 : 48);
    // Version 8 of the ABI moved the architecture up a byte.
    contents_.machineCodeOnly.insert(flags >> (readAt<uint8_t>(file_, 8) >= 8 ? 8 : 0) & 0xff);
  }

  std::string_view file_;
  Job job_;
  Contents contents_;
  uint64_t unpackedBytes_ = 0;
};

}  // namespace

bool isBinary(std::string_view file) {
  for (const std::string_view magic : {"MZ", "\177ELF", "!<arch>\n"}) {
    if (file.starts_with(magic)) return true;
  }
  // A fat binary or a COFF object. UTF-16 has early NULs too, and so may a comment.
  return file.substr(0, 16).find('\0') != kNowhere && whyNotText(file).empty() &&
         !parser::checkHeader(file).empty();
}

Contents findPtx(std::string_view file) {
  // Unpacking as far as the limit would take seconds.
  Finder measure(file, Finder::Job::Measure);
  measure.run();
  if (!measure.isPastTheLimit()) return Finder(file, Finder::Job::Unpack).run();
  Contents refused;
  refused.problems.push_back("its PTX " + pastTheLimit());
  return refused;
}

}  // namespace ptxvk::containers
