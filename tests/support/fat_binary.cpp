#include "tests/support/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <cstring>

namespace ptxvk::test {
namespace {

using Form = FatEntry::Form;

template <typename T>
void put(std::string& bytes, size_t at, T value) {
  std::memcpy(&bytes[at], &value, sizeof(value));
}

std::string payloadOf(const FatEntry& entry) {
  std::string text = entry.text + '\0';
  if (entry.form != Form::Lz4 && entry.form != Form::Zstandard) return text;
  std::string packed(ZSTD_compressBound(text.size()) + 64, '\0');
  packed.resize(entry.form == Form::Lz4
                    ? LZ4_compress_default(text.data(), packed.data(),
                                           static_cast<int>(text.size()),
                                           static_cast<int>(packed.size()))
                    : ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

}  // namespace

std::string fatBinary(const std::vector<FatEntry>& entries) {
  std::string file(16, '\0');
  for (const FatEntry& entry : entries) {
    std::string payload = payloadOf(entry);
    std::string header(64, '\0');
    put<uint16_t>(header, 0, entry.form == Form::MachineCode ? 2 : 1);
    put<uint16_t>(header, 2, 0x101);
    put<uint32_t>(header, 4, header.size());
    put<uint32_t>(header, 16, payload.size());
    payload.resize((payload.size() + 7) / 8 * 8);
    put<uint64_t>(header, 8, payload.size());
    put<uint32_t>(header, 28, entry.architecture);
    put<uint64_t>(header, 40,
                  entry.form == Form::Lz4         ? 0x2000
                  : entry.form == Form::Zstandard ? 0x8000
                                                  : 0);
    put<uint64_t>(header, 56, entry.claimedBytes != 0 ? entry.claimedBytes : entry.text.size() + 1);
    file += header + payload;
  }
  put<uint64_t>(file, 0, 0x0010'0001'BA55'ED50);
  put<uint64_t>(file, 8, file.size() - 16);
  return file;
}

}  // namespace ptxvk::test
