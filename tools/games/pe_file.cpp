#include "tools/games/pe_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

#include "runtime/files/files.h"
#include "runtime/files/lower_case.h"

namespace ptxvk::games {
namespace {

/// These limits are needed because a damaged table may lack its terminator.
constexpr uint32_t kMostLibraries = 512;
constexpr uint32_t kMostImports = 100000;

struct FileHeader {
  uint32_t signature;
  uint16_t machine, sectionCount;
  uint32_t time, symbolsAt, symbolCount;
  uint16_t optionalHeaderBytes, flags;
};

struct Section {
  char name[8];
  uint32_t size, address, bytesInFile, offset, rest[4];
};

struct Directory {
  uint32_t address, size;
};

struct ImportedLibrary {
  uint32_t names, time, forwarders, name, addresses;
};

struct DelayedLibrary {
  uint32_t flags, name, handle, addresses, names, rest[3];
};

/// Games' programs are large, so only the parts that are asked for are read.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    if (!file_) runtime::failOnFile("read", path);
    result_.path = path;
  }

  std::optional<PeFile> read() && {
    constexpr uint16_t kX86 = 0x14c;
    constexpr uint16_t kX64 = 0x8664;
    constexpr uint16_t kLibraryFlag = 0x2000;
    enum : uint64_t { kImports = 1, kResources = 2, kDelayedImports = 13 };

    const uint64_t start = at<uint32_t>(0x3c);
    const auto header = at<FileHeader>(start);
    if (bytesAt(0, 2) != "MZ" || header.signature != ('P' | 'E' << 8) ||
        (header.machine != kX86 && header.machine != kX64))
      return std::nullopt;
    result_.bits = header.machine == kX64 ? 64 : 32;
    result_.isLibrary = (header.flags & kLibraryFlag) != 0;
    const uint64_t optional = start + sizeof(header);
    for (size_t i = 0; i < std::min<size_t>(header.sectionCount, 96); ++i)
      sections_.push_back(at<Section>(optional + header.optionalHeaderBytes + i * sizeof(Section)));
    const auto directory = [&](uint64_t index) {
      return at<Directory>(optional + (result_.bits == 64 ? 112 : 96) + index * sizeof(Directory));
    };
    result_.imports = importsAt<ImportedLibrary>(directory(kImports).address);
    result_.delayedImports = importsAt<DelayedLibrary>(directory(kDelayedImports).address);
    if (result_.isLibrary) result_.version = versionIn(directory(kResources));
    return std::move(result_);
  }

 private:
  static constexpr uint64_t kNowhere = uint64_t{1} << 40;

  /// Bytes past the end of the file read as zeros.
  std::string bytesAt(uint64_t offset, size_t size) {
    std::string bytes(size, '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  template <typename T>
  T at(uint64_t offset) {
    T value;
    std::memcpy(&value, bytesAt(offset, sizeof(T)).data(), sizeof(T));
    return value;
  }

  [[nodiscard]] uint64_t offsetOf(uint64_t address) const {
    for (const Section& section : sections_) {
      if (address - section.address < section.bytesInFile)
        return section.offset + address - section.address;
    }
    return kNowhere;
  }

  std::string nameAt(uint64_t address) {
    const std::string bytes = bytesAt(offsetOf(address), 128);
    const auto isOdd = [](char c) { return c < ' ' || c > '~'; };
    return {bytes.begin(), std::ranges::find_if(bytes, isOdd)};
  }

  template <typename Library>
  PeFile::Imports importsAt(uint32_t table) {
    PeFile::Imports imports;
    const uint32_t entryBytes = result_.bits / 8;
    for (uint32_t i = 0; i < kMostLibraries; ++i) {
      const auto library = at<Library>(offsetOf(table + i * sizeof(Library)));
      if (library.name == 0) break;
      std::set<std::string>& names = imports[runtime::lowerCase(nameAt(library.name))];
      uint64_t next = offsetOf(library.names != 0 ? library.names : library.addresses);
      for (; ++importCount_ < kMostImports; next += entryBytes) {
        const uint64_t entry = entryBytes == 8 ? at<uint64_t>(next) : at<uint32_t>(next);
        if (entry == 0) break;
        // An entry with its top bit set is an import by number. Otherwise it points to a two-byte
        // hint, which the name follows.
        if (entry >> (result_.bits - 1) == 0) names.insert(nameAt(entry + 2));
      }
    }
    return imports;
  }

  /// The fixed part of the version resource starts with a signature and its own version.
  std::string versionIn(Directory resources) {
    constexpr std::string_view kSignature{"\xBD\x04\xEF\xFE\x00\x00\x01\x00", 8};
    const uint64_t start = offsetOf(resources.address);
    const size_t found = bytesAt(start, std::min(resources.size, 1U << 20)).find(kSignature);
    if (found == std::string::npos) return "";
    const auto parts = at<std::array<uint16_t, 4>>(start + found + kSignature.size());
    return fmt::format("{}.{}.{}.{}", parts[1], parts[0], parts[3], parts[2]);
  }

  std::ifstream file_;
  std::vector<Section> sections_;
  uint32_t importCount_ = 0;
  PeFile result_;
};

}  // namespace

std::string PeFile::name() const { return runtime::lowerCase(path.filename().string()); }

std::optional<PeFile> readPeFile(const std::filesystem::path& path) { return Reader(path).read(); }

}  // namespace ptxvk::games
