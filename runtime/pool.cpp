#include "runtime/pool.h"

#include <fmt/format.h>
#include <vk_mem_alloc.h>

#include <algorithm>
#include <bit>

#include "runtime/error.h"
#include "translator/ir/types.h"
#include "translator/passes/windows.h"

namespace ptxvk::runtime {
namespace {

/// As large as any alignment that PTX may ask for.
constexpr uint64_t kPageBytes = 65536;
constexpr uint64_t kSmallestPool = 1 << 20;

uint64_t checkedSize(const vulkan::DeviceInfo& device, uint64_t size) {
  const uint64_t largest = std::min(passes::kLargestPool, device.largestAllocation);
  if (size < kSmallestPool || size > largest) {
    throw InputError(
        fmt::format("the pool size must be from {} to {} MiB on this device, not {} bytes",
                    kSmallestPool >> 20, largest >> 20, size));
  }
  return size / kPageBytes * kPageBytes;
}

}  // namespace

Pool::Pool(vulkan::Queue& queue, uint64_t size)
    : queue_(queue),
      size_(checkedSize(queue.device().info(), size)),
      buffer_(queue.device(), size_, vulkan::Memory::Device) {
  queue.clear(buffer_, 0, kPageBytes);
  queue.clear(buffer_, limit(), kPageBytes);
  const VmaVirtualBlockCreateInfo info{.size = size_ - 2 * kPageBytes};
  vulkan::check(vmaCreateVirtualBlock(&info, &free_), "manage the pool");
}

Pool::~Pool() { vmaDestroyVirtualBlock(free_); }

uint32_t Pool::limit() const { return static_cast<uint32_t>(size_ - kPageBytes); }

Allocation::Allocation(Pool& pool, uint64_t size, uint32_t alignment) : pool_(pool), size_(size) {
  const VmaVirtualAllocationCreateInfo info{.size = ir::alignUp(std::max<uint64_t>(size, 1), 16),
                                            .alignment = std::max(alignment, 256U)};
  VmaVirtualAllocation handle{};
  if (size > pool.size_ || vmaVirtualAllocate(pool.free_, &info, &handle, &offset_) != VK_SUCCESS) {
    throw KernelError(
        fmt::format("the pool of {} MiB has no room for {} more bytes; raise --pool-size",
                    pool.size_ >> 20, size));
  }
  handle_ = std::bit_cast<uint64_t>(handle);
  offset_ += kPageBytes;
}

Allocation::~Allocation() {
  vmaVirtualFree(pool_.free_, std::bit_cast<VmaVirtualAllocation>(handle_));
}

uint64_t Allocation::pointer(uint32_t addressSize) const {
  return offset_ + (addressSize == 64 ? pool_.address() : 0);
}

void Allocation::write(uint64_t offset, std::span<const uint8_t> bytes) {
  if (offset > size_ || bytes.size() > size_ - offset) {
    throw KernelError(
        fmt::format("cannot write {} bytes at offset {} of {}", bytes.size(), offset, size_));
  }
  pool_.queue_.write(pool_.buffer_, offset_ + offset, bytes);
}

void Allocation::clear() { pool_.queue_.clear(pool_.buffer_, offset_, ir::alignUp(size_, 4)); }

Bytes Allocation::read() const { return pool_.read(offset_, size_); }

}  // namespace ptxvk::runtime
