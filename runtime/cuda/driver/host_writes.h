#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

namespace ptxvk::cuda {

/// Tracks the ranges of pinned memory, as host addresses, that queued work may still write to.
class HostWrites {
 public:
  struct Range {
    uint64_t offset, size;

    bool operator==(const Range&) const = default;
  };

  /// Records a write that will be complete once the queue has passed `mark`. Marks must not
  /// decrease from one call to the next.
  void add(Range range, uint64_t mark) {
    if (!writes_.empty() && writes_.back().range == range) writes_.pop_back();
    writes_.push_back({range, mark});
    // If the program never waits, the list would grow and make every search slower. So a long list
    // is replaced by one entry that covers all memory.
    if (writes_.size() > kMostRanges) writes_ = {{{0, UINT64_MAX}, mark}};
  }

  /// Forgets the work that the queue has passed.
  void advanceTo(uint64_t progress) {
    while (!writes_.empty() && writes_.front().mark <= progress) writes_.pop_front();
  }

  [[nodiscard]] bool mayChange(Range range) const {
    return std::ranges::any_of(writes_, [&](const Write& write) {
      return write.range.offset < range.offset + range.size &&
             range.offset < write.range.offset + write.range.size;
    });
  }

 private:
  static constexpr size_t kMostRanges = 256;

  struct Write {
    Range range;
    uint64_t mark;
  };

  std::deque<Write> writes_;
};

}  // namespace ptxvk::cuda
