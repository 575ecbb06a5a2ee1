#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace ptxvk::runtime::suite {

/// Takes pointers from one placement of some buffers to another.
class Relocation {
 public:
  void add(uint64_t from, uint64_t size, uint64_t to) { ranges_[from] = {size, to}; }
  [[nodiscard]] bool empty() const { return ranges_.empty(); }

  /// The same value, unless it points into a buffer or to its end.
  [[nodiscard]] uint64_t operator()(uint64_t value) const;

  /// Moves each aligned 64-bit word, and returns whether any changed. Other data seldom looks like
  /// a 64-bit pointer; it often looks like a 32-bit one.
  bool applyToWidePointers(std::span<uint8_t> bytes) const;

 private:
  struct Range {
    uint64_t size;
    uint64_t to;
  };

  std::map<uint64_t, Range> ranges_;
};

}  // namespace ptxvk::runtime::suite
