#include "runtime/suite/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

#include "runtime/core/error.h"
#include "runtime/files/lower_case.h"

namespace ptxvk::runtime::suite {
namespace {

using ir::Type;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kLongestHeader = 1 << 16;

struct Dtype {
  std::string_view name;
  Type type;
};

constexpr Dtype kTypes[] = {{"|u1", Type::U8},  {"|i1", Type::S8},  {"<u2", Type::U16},
                            {"<i2", Type::S16}, {"<u4", Type::U32}, {"<i4", Type::S32},
                            {"<u8", Type::U64}, {"<i8", Type::S64}, {"<f2", Type::F16},
                            {"<f4", Type::F32}, {"<f8", Type::F64}, {"|b1", Type::U8}};

/// The header is a Python dictionary. This is what follows a key, up to one of `ends`.
std::string_view valueOf(std::string_view header, std::string_view key, std::string_view ends) {
  const size_t start =
      header.find_first_not_of("'\": (", std::min(header.find(key), header.size()) + key.size());
  if (start == std::string_view::npos) return "?";
  return header.substr(start, header.find_first_of(ends, start) - start);
}

Bytes inCOrder(const Bytes& fortran, const std::vector<uint64_t>& shape, size_t size) {
  Bytes bytes(fortran.size());
  for (uint64_t from = 0; from < fortran.size() / size; ++from) {
    uint64_t to = 0;
    uint64_t rest = from;
    for (const uint64_t side : shape) {
      to = to * side + rest % side;
      rest /= side;
    }
    std::memcpy(&bytes[to * size], &fortran[from * size], size);
  }
  return bytes;
}

}  // namespace

bool isNpy(const std::filesystem::path& path) {
  return lowerCase(path.extension().string()) == ".npy";
}

bool startsAsNpy(const std::filesystem::path& path) {
  std::string start(kMagic.size(), '\0');
  std::error_code ignored;
  return is_regular_file(path, ignored) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start == kMagic;
}

NpyArray readNpyHeader(const std::filesystem::path& path) {
  const auto refusal = [&](std::string_view why) {
    return InputError(fmt::format("{} {}", path.string(), why));
  };
  const Bytes start = readRange(path, 0, 12);
  const size_t lengthBytes = start[kMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &start[8], lengthBytes);
  if (std::memcmp(start.data(), kMagic.data(), kMagic.size()) != 0 || length > kLongestHeader)
    throw refusal("is not a NumPy array");
  const Bytes bytes = readRange(path, 8 + lengthBytes, length);
  const std::string header(bytes.begin(), bytes.end());

  const std::string_view name = valueOf(header, "descr", "'\"");
  // The first character is the byte order.
  const Dtype* dtype = std::ranges::find_if(kTypes, [&](const Dtype& known) {
    return name.find_first_of("<>|=") == 0 && known.name.substr(1) == name.substr(1);
  });
  if (dtype == std::end(kTypes))
    throw refusal(
        fmt::format("has the dtype {:?}; save it as integers or floats of up to 64 bits", name));
  const std::string_view order = valueOf(header, "fortran_order", " ,}");
  if (order != "True" && order != "False") throw refusal("does not say in which order it is");
  NpyArray array{.type = dtype->type,
                 .count = 1,
                 .offset = 8 + lengthBytes + length,
                 .isBigEndian = name[0] == '>',
                 .isInFortranOrder = order == "True"};
  for (std::string_view shape = valueOf(header, "shape", ")"); !shape.empty();) {
    uint32_t side = 0;
    const auto [end, error] = std::from_chars(shape.data(), shape.data() + shape.size(), side);
    array.count *= array.shape.emplace_back(side);
    if (error != std::errc{} || array.count > UINT32_MAX || array.shape.size() > kMostSides)
      throw refusal("has a shape that is malformed or too large");
    shape.remove_prefix(std::min(
        shape.size(), shape.find_first_not_of("L, ", static_cast<size_t>(end - shape.data()))));
  }
  return array;
}

Bytes readNpyElements(const std::filesystem::path& path, const NpyArray& array) {
  const size_t size = ir::sizeOf(array.type);
  Bytes bytes = readRange(path, array.offset, array.count * size);
  for (size_t at = 0; array.isBigEndian && at < bytes.size(); at += size)
    std::ranges::reverse(std::span(bytes).subspan(at, size));
  return array.isInFortranOrder ? inCOrder(bytes, array.shape, size) : std::move(bytes);
}

Bytes toNpy(Type type, const std::vector<uint64_t>& shape, std::span<const uint8_t> elements) {
  constexpr size_t kPrefixBytes = 10;
  constexpr size_t kAlignment = 64;
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                   std::ranges::find(kTypes, npyTypeOf(type), &Dtype::type)->name,
                                   fmt::join(shape, ", "));
  header.resize(ir::alignUp(kPrefixBytes + header.size() + 1, kAlignment) - kPrefixBytes, ' ');
  header.back() = '\n';
  header = std::string(kMagic) + '\1' + '\0' + static_cast<char>(header.size()) +
           static_cast<char>(header.size() >> 8) + header;
  Bytes file(header.size() + elements.size());
  std::ranges::copy(elements, std::ranges::copy(header, file.begin()).out);
  return file;
}

}  // namespace ptxvk::runtime::suite
