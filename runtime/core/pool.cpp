#include "runtime/core/pool.h"

#include <fmt/format.h>
#include <vk_mem_alloc.h>

#include <algorithm>
#include <bit>

#include "runtime/core/address_space.h"
#include "runtime/core/error.h"
#include "translator/abi/windows.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime {
namespace {

/// A driver can usually make this much room, whatever its budget says.
constexpr uint64_t kLeastBudget = 256 << 20;

/// The most that a pool tries for. It leaves a quarter of the device's memory for images and the
/// driver, and most of a limited address space for the driver's compiler and the program.
uint64_t fittingSize(const vulkan::DeviceInfo& device, uint64_t size, vulkan::Memory memory) {
  if (memory == vulkan::Memory::Device)
    size = std::min(size, std::max(kLeastBudget, device.availableBytes() / 4 * 3));
  return std::min({size, device.largestAllocation, device.memoryBytes / 4 * 3,
                   std::max(kSmallestPool, unusedAddressSpace() / 4)});
}

VmaVirtualAllocationCreateInfo requestFor(uint64_t size, uint32_t alignment) {
  return {.size = ir::alignUp(std::max<uint64_t>(size, 1), 16),
          .alignment = std::max(alignment, 256U)};
}

}  // namespace

Pool::Pool(vulkan::Queue& queue, uint64_t size, vulkan::Memory memory, uint64_t narrowStart)
    : queue_(queue), size_(fittingSize(queue.device().info(), size, memory)) {
  while (buffer_ == nullptr) {
    size_ -= size_ % abi::kNullPageBytes;
    try {
      buffer_ = std::make_unique<vulkan::Buffer>(queue.device(), size_, memory);
    } catch (const vulkan::OutOfMemory&) {
      size_ -= size_ / 4;
      if (size_ < kSmallestPool) throw;
    }
  }
  isCutDown_ = size_ + abi::kNullPageBytes <= size;
  // Both pointers to a byte have the same low bits, so what is aligned for the host is for kernels.
  narrowStart_ = narrowStart + (isPinned() ? start(64) % abi::kNullPageBytes : 0);
  if (memory == vulkan::Memory::Sparse) {
    backing_ = std::make_unique<vulkan::SparseMemory>(queue, *buffer_);
    backUpTo(abi::kNullPageBytes);
  }
  queue.fill({*buffer_}, abi::kNullPageBytes);
  queue.fill({*buffer_, limit()}, abi::kNullPageBytes);
  const VmaVirtualBlockCreateInfo info{.size = size_ - 2 * abi::kNullPageBytes};
  vulkan::check(vmaCreateVirtualBlock(&info, &free_), "manage the pool");
}

// The old spare page may be handed out, since the kernels that know it run before any that use it.
void Pool::backUpTo(uint64_t end) {
  constexpr uint64_t kSmallestStep = 8 << 20;
  if (backing_ == nullptr || end + abi::kNullPageBytes <= backing_->size()) return;
  const uint64_t step = std::max(kSmallestStep, backing_->size() / 8);
  const uint64_t wanted = std::max(end + abi::kNullPageBytes, backing_->size() + step);
  backing_->growTo(std::min(ir::alignUp(wanted, 2 << 20), size_));
  queue_.fill({*buffer_, limit()}, abi::kNullPageBytes);
}

Pool::~Pool() { vmaDestroyVirtualBlock(free_); }

uint64_t Pool::start(uint32_t addressSize) const {
  if (addressSize != 64) return narrowStart_;
  const uint8_t* mapped = buffer_->mapped().data();
  return mapped == nullptr ? address() : reinterpret_cast<uintptr_t>(mapped);
}

Bytes Pool::read(uint64_t offset, uint64_t size) {
  Bytes bytes(size);
  queue_.read({*buffer_, offset}, bytes);
  return bytes;
}

uint64_t Pool::usedBytes() const {
  VmaStatistics statistics{};
  vmaGetVirtualBlockStatistics(free_, &statistics);
  return statistics.allocationBytes;
}

uint64_t Pool::unusedBytes() const { return size_ - 2 * abi::kNullPageBytes - usedBytes(); }

uint64_t Pool::limit() const {
  return (backing_ == nullptr ? size_ : std::min(size_, backing_->size())) - abi::kNullPageBytes;
}

bool Pool::hasRoomFor(uint64_t size, uint32_t alignment) const {
  const VmaVirtualAllocationCreateInfo info = requestFor(size, alignment);
  VmaVirtualAllocation trial{};
  if (size > size_ || vmaVirtualAllocate(free_, &info, &trial, nullptr) != VK_SUCCESS) return false;
  vmaVirtualFree(free_, trial);
  return true;
}

Allocation::Allocation(Pool& pool, uint64_t size, uint32_t alignment) : pool_(pool), size_(size) {
  const VmaVirtualAllocationCreateInfo info = requestFor(size, alignment);
  VmaVirtualAllocation handle{};
  if (size > pool.size_ || vmaVirtualAllocate(pool.free_, &info, &handle, &offset_) != VK_SUCCESS) {
    throw PoolError(
        fmt::format("the pool of {} MiB has no room for {} more bytes; {}", pool.size_ >> 20, size,
                    pool.isCutDown_ ? "there is room for no larger one" : "raise --pool-size"));
  }
  handle_ = std::bit_cast<uint64_t>(handle);
  offset_ += abi::kNullPageBytes;
  try {
    pool.backUpTo(offset_ + info.size);
  } catch (...) {
    vmaVirtualFree(pool.free_, handle);
    throw;
  }
}

Allocation::~Allocation() {
  vmaVirtualFree(pool_.free_, std::bit_cast<VmaVirtualAllocation>(handle_));
}

uint64_t Allocation::pointer(uint32_t addressSize) const {
  return pool_.start(addressSize) + offset_;
}

void Allocation::write(uint64_t offset, std::span<const uint8_t> bytes) {
  if (offset > size_ || bytes.size() > size_ - offset) {
    throw KernelError(
        fmt::format("cannot write {} bytes at offset {} of {}", bytes.size(), offset, size_));
  }
  pool_.queue_.write(region() + offset, bytes);
}

void Allocation::clear() { pool_.queue_.fill(region(), ir::alignUp(size_, 4)); }

vulkan::Region Allocation::region() const { return {pool_.buffer(), offset_}; }

Bytes Allocation::read() const { return pool_.read(offset_, size_); }

}  // namespace ptxvk::runtime
