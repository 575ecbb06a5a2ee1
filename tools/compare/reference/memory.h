#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "translator/ptx/ir/modifiers.h"

namespace ptxvk::reference {

struct Region {
  std::vector<uint8_t> bytes{};
  /// For each byte. Empty unless uninitialised reads are possible here, and looked for.
  std::vector<uint8_t> isWritten{};
  bool isConstant = false;
  /// For messages, such as "the buffer 'x'".
  std::string name{};

  void resize(uint64_t size, bool isTracked) {
    bytes.resize(size);
    if (isTracked) isWritten.resize(size);
  }
};

/// Some bytes of a region. There is no region if they are out of range.
struct Place {
  Region* region = nullptr;
  uint64_t offset = 0;

  [[nodiscard]] uint8_t* bytes() const { return region->bytes.data() + offset; }
  [[nodiscard]] bool isTracked() const { return !region->isWritten.empty(); }
  [[nodiscard]] uint8_t* isWritten() const { return region->isWritten.data() + offset; }
};

inline constexpr uint64_t kWindowBytes = uint64_t{16} << 20;
/// A thread's `.param` variables are part of its local memory. The kernel's own lie at this local
/// address, past any stack.
inline constexpr uint64_t kKernelParameters = kWindowBytes / 2;

/// The local address of what `alloca` gives out, between the frames and those.
inline constexpr uint64_t kDynamicStack = kWindowBytes / 4;

/// What a thread has taken with `alloca`.
struct DynamicStack {
  Region region;
  /// For each depth of calls that has taken some, the size before it did.
  std::map<uint32_t, uint64_t> starts;

  void leave(uint32_t depth) {
    if (const auto start = starts.extract(depth))
      region.resize(start.mapped(), !region.isWritten.empty());
  }
};

/// The generic address at which a space starts. Global and constant addresses are generic already.
constexpr uint64_t windowOf(ir::Space space, uint32_t addressSize) {
  if (space != ir::Space::Shared && space != ir::Space::Local && space != ir::Space::Param)
    return 0;
  return uint64_t{space == ir::Space::Shared ? 0xFFU : 0xFEU} << (addressSize - 8);
}

/// Global and constant memory. Allocations that it places have gaps between them, so that running
/// off the end of one does not reach the next.
class GlobalMemory {
 public:
  explicit GlobalMemory(uint32_t addressSize) : addressSize_(addressSize) {}

  /// Each of these throws `KernelError` if there is no room.
  uint64_t allocateBuffer(uint64_t size);
  /// Variables go downwards from the windows, out of the way of buffers with chosen addresses.
  uint64_t allocateVariable(uint64_t size, uint32_t alignment, bool isConstant);
  Region& allocateAt(uint64_t address, uint64_t size);
  void release(uint64_t address) { regions_.erase(address); }

  /// As `malloc` with a heap of `limit` bytes. Each block has a new address, so that a use after
  /// `free` is out of range.
  uint64_t allocateOnHeap(uint64_t size, uint64_t limit);
  /// Returns whether a block starts there.
  bool freeFromHeap(uint64_t address);

  [[nodiscard]] Place find(uint64_t address, uint64_t size);
  /// By address.
  [[nodiscard]] const std::map<uint64_t, Region>& regions() const { return regions_; }
  /// Where addresses are plentiful, even a wild index does not reach another buffer.
  [[nodiscard]] uint64_t gapBetweenBuffers() const {
    return addressSize_ == 64 ? uint64_t{1} << 30 : 4096;
  }

 private:
  uint32_t addressSize_;
  std::map<uint64_t, Region> regions_;
  /// How far the heap's addresses have got, and how much of it is in use.
  uint64_t heapExtent_ = 0;
  uint64_t heapUsed_ = 0;
};

}  // namespace ptxvk::reference
