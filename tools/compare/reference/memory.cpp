#include "tools/compare/reference/memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "translator/abi/heap.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::reference {
namespace {

constexpr uint64_t kGap = 4096;
constexpr uint64_t kLargestAllocation = uint64_t{4} << 30;

uint64_t heapStart(uint32_t addressSize) {
  return addressSize == 64 ? 0x7b5d'9e3c'0000 : 0x8000'0000;
}

}  // namespace

uint64_t GlobalMemory::allocateBuffer(uint64_t size) {
  // A 64-bit pointer that loses its upper half must point nowhere. Comparisons know a pointer by
  // its value, so that must not look like two ordinary integers or floats either.
  uint64_t address = addressSize_ == 64 ? 0x6b5d'9e3c'0000 : 16 * kGap;
  for (const auto& [start, region] : regions_) {
    if (start >= address + size + gapBetweenBuffers()) break;
    address =
        std::max(address, ir::alignUp(start + region.bytes.size() + gapBetweenBuffers(), kGap));
  }
  allocateAt(address, size);
  return address;
}

uint64_t GlobalMemory::allocateVariable(uint64_t size, uint32_t alignment, bool isConstant) {
  // The address of a constant fits 32 bits in any module.
  uint64_t end = windowOf(ir::Space::Local, isConstant ? 32 : addressSize_);
  if (const auto next = regions_.lower_bound(end); next != regions_.begin()) {
    const uint64_t floor = isConstant || addressSize_ == 32 ? 0 : uint64_t{1} << 32;
    if (const auto lowest = regions_.lower_bound(floor); lowest != next) end = lowest->first;
  }
  const uint64_t step = std::max<uint64_t>(alignment, 256);
  const uint64_t address = (end - kGap - size) / step * step;
  allocateAt(address, size).isConstant = isConstant;
  return address;
}

Region& GlobalMemory::allocateAt(uint64_t address, uint64_t size) {
  const uint64_t end = windowOf(ir::Space::Local, addressSize_);
  const auto next = regions_.lower_bound(address);
  const bool fits =
      address != 0 && address < end && size <= kLargestAllocation && size <= end - address &&
      find(address, 1).region == nullptr &&
      (next == regions_.end() || next->first - address >= std::max<uint64_t>(size, 1));
  if (!fits)
    throw runtime::KernelError(
        fmt::format("there is no room for {} bytes at {:#x}", size, address));
  Region& region = regions_[address];
  region.bytes.resize(size);
  return region;
}

uint64_t GlobalMemory::allocateOnHeap(uint64_t size, uint64_t limit) {
  if (size > limit || heapUsed_ + abi::heapBytesFor(size) > limit) return 0;
  const uint64_t address = heapStart(addressSize_) + heapExtent_;
  allocateAt(address, size).name = "a block from malloc";
  heapExtent_ += abi::heapBytesFor(size);
  heapUsed_ += abi::heapBytesFor(size);
  return address;
}

bool GlobalMemory::freeFromHeap(uint64_t address) {
  const auto block = regions_.find(address);
  if (block == regions_.end() || address - heapStart(addressSize_) >= heapExtent_) return false;
  heapUsed_ -= abi::heapBytesFor(block->second.bytes.size());
  regions_.erase(block);
  return true;
}

Place GlobalMemory::find(uint64_t address, uint64_t size) {
  auto found = regions_.upper_bound(address);
  if (found == regions_.begin()) return {};
  auto& [start, region] = *--found;
  const uint64_t offset = address - start;
  if (offset > region.bytes.size() || size > region.bytes.size() - offset) return {};
  return {&region, offset};
}

}  // namespace ptxvk::reference
