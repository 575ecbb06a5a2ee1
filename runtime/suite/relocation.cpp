#include "runtime/suite/relocation.h"

#include <cstring>

namespace ptxvk::runtime::suite {

uint64_t Relocation::operator()(uint64_t value) const {
  const auto after = ranges_.upper_bound(value);
  if (after == ranges_.begin()) return value;
  const auto& [from, range] = *std::prev(after);
  return value - from <= range.size ? value - from + range.to : value;
}

bool Relocation::applyToWidePointers(std::span<uint8_t> bytes) const {
  bool isChanged = false;
  for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size() && !empty(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof(word));
    const uint64_t moved = (*this)(word);
    std::memcpy(&bytes[at], &moved, sizeof(moved));
    isChanged |= moved != word;
  }
  return isChanged;
}

}  // namespace ptxvk::runtime::suite
