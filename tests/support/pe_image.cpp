#include "tests/support/pe_image.h"

#include <cstdint>

namespace ptxvk::test {
namespace {

/// The section's offset in the file, and its address.
constexpr uint32_t kSectionStart = 0x400;

std::string words(std::initializer_list<uint32_t> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(uint32_t)};
}

/// Returns their address.
uint32_t append(std::string& file, const std::string& bytes) {
  file.resize((file.size() + 8) / 8 * 8);
  file += bytes;
  return static_cast<uint32_t>(file.size() - bytes.size());
}

uint32_t appendImports(std::string& file, const PeImage::Imports& imports, bool isDelayed,
                       unsigned bits) {
  std::string table;
  for (const auto& [library, functions] : imports) {
    std::string entries;
    for (const std::string& function : functions)
      entries += words({append(file, std::string(2, '\0') + function), 0}).substr(0, bits / 8);
    const uint32_t names = append(file, entries + words({0, 0}));
    const uint32_t name = append(file, library);
    table += isDelayed ? words({1, name, 0, 0, names, 0, 0, 0}) : words({names, 0, 0, name, 0});
  }
  return append(file, table + std::string(32, '\0'));
}

}  // namespace

std::string PeImage::bytes() const {
  constexpr uint32_t kHeader = 0x40;
  constexpr uint32_t kOptionalHeader = kHeader + 24;
  constexpr uint32_t kOptionalBytes = 240;
  std::string file = "MZ" + std::string(kSectionStart - 2, '\0');
  const auto put = [&](size_t offset, const std::string& bytes) {
    file.replace(offset, bytes.size(), bytes);
  };
  const auto putDirectory = [&](uint32_t index, uint32_t address) {
    put(kOptionalHeader + (bits == 64 ? 112 : 96) + 8 * index, words({address, 16}));
  };
  put(0x3c, words({kHeader}));
  put(kHeader, words({'P' | 'E' << 8, (bits == 64 ? 0x8664U : 0x14cU) | 1 << 16, 0, 0, 0,
                      kOptionalBytes | (isLibrary ? 0x2000U << 16 : 0)}));
  putDirectory(1, appendImports(file, imports, false, bits));
  putDirectory(2, append(file, words({0xFEEF04BD, 1 << 16, 2 << 16 | 8, 4 << 16 | 6})));
  putDirectory(13, appendImports(file, delayedImports, true, bits));
  append(file, data);
  const auto size = static_cast<uint32_t>(file.size() - kSectionStart);
  put(kOptionalHeader + kOptionalBytes + 8, words({size, kSectionStart, size, kSectionStart}));
  return file;
}

}  // namespace ptxvk::test
