#include "runtime/core/extra_pools.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "translator/abi/windows.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime {
namespace {

constexpr size_t kMostPools = 32;
/// Most programs pin less, and their kernels then have only one pool to tell apart.
constexpr uint64_t kFirstPoolBytes = 64 << 20;

struct Table {
  std::array<uint64_t, kMostPools> starts, sizes, addresses;
};

}  // namespace

ExtraPools::ExtraPools(vulkan::Queue& queue, const Pool& main, uint64_t pinnedBytes,
                       uint64_t deviceBytes)
    : queue_(queue), main_(main), pinnedBytes_(pinnedBytes), deviceBytes_(deviceBytes) {}

Pool& ExtraPools::pinnedWithRoom(uint64_t size, uint32_t alignment) {
  return withRoom(true, size, alignment);
}

Pool& ExtraPools::deviceWithRoom(uint64_t size, uint32_t alignment) {
  Pool& pool = withRoom(false, size, alignment);
  open(pool);
  return pool;
}

uint64_t ExtraPools::unusedDeviceBytes() const {
  return deviceBytes_ - std::min(deviceBytes_, usedBytes(false));
}

uint64_t ExtraPools::usedBytes(bool isPinned) const {
  uint64_t bytes = 0;
  for (const auto& pool : pools_) bytes += pool->isPinned() == isPinned ? pool->usedBytes() : 0;
  return bytes;
}

Pool& ExtraPools::withRoom(bool isPinned, uint64_t size, uint32_t alignment) {
  const uint64_t most = isPinned ? pinnedBytes_ : deviceBytes_;
  const uint64_t used = usedBytes(isPinned);
  const auto refusal = [&] {
    return PoolError(fmt::format("there is no room for {} more bytes of {} memory", size,
                                 isPinned ? "pinned" : "device"));
  };
  if (size > most - std::min(most, used)) throw refusal();
  for (const auto& pool : pools_) {
    if (pool->isPinned() == isPinned && pool->hasRoomFor(size, alignment)) return *pool;
  }

  dropEmpty();
  if (pools_.size() == kMostPools) throw refusal();
  const uint64_t least = ir::alignUp(size, abi::kNullPageBytes) + 2 * abi::kNullPageBytes;
  const uint64_t ample = std::min(std::max(kFirstPoolBytes, used / 2), most - used);
  const Pool& below = pools_.empty() ? main_ : *pools_.back();
  auto pool =
      std::make_shared<Pool>(queue_, std::max({least, ample, kSmallestPool}),
                             isPinned ? vulkan::Memory::Shared : vulkan::Memory::Device,
                             ir::alignUp(below.start(32) + below.size(), abi::kNullPageBytes));
  queue_.keepAlive(pool);
  if (!pool->hasRoomFor(size, alignment)) throw refusal();
  return *pools_.emplace_back(std::move(pool));
}

void ExtraPools::dropEmpty() {
  const size_t dropped = std::erase_if(pools_, [&](const std::shared_ptr<Pool>& pool) {
    if (pool->usedBytes() != 0) return false;
    std::erase(open_, pool.get());
    tabledAddressSize_ = 0;
    queue_.keepAlive(pool);
    return true;
  });
  // A 32-bit process may need their addresses for the next.
  if (dropped != 0) queue_.finish();
}

void ExtraPools::open(const Pool& pool) {
  if (std::ranges::count(open_, &pool) != 0) return;
  open_.push_back(
      std::ranges::find_if(pools_, [&](const auto& own) { return own.get() == &pool; })->get());
  tabledAddressSize_ = 0;
}

Pool* ExtraPools::holding(uint64_t pointer, uint32_t addressSize) const {
  const auto found = std::ranges::find_if(
      open_, [&](const Pool* pool) { return pool->holds(pointer, addressSize); });
  return found == open_.end() ? nullptr : *found;
}

std::array<uint64_t, 3> ExtraPools::hostValue(uint32_t addressSize) {
  if (open_.size() == 1)
    return {open_[0]->start(addressSize), open_[0]->limit(), open_[0]->address()};
  if (table_ == nullptr)
    table_ =
        std::make_unique<vulkan::Buffer>(queue_.device(), sizeof(Table), vulkan::Memory::Device);
  if (std::exchange(tabledAddressSize_, addressSize) != addressSize) {
    std::ranges::sort(open_, {}, [&](const Pool* pool) { return pool->start(addressSize); });
    Table table{};
    table.starts.fill(UINT64_MAX);
    for (size_t i = 0; i < open_.size(); ++i) {
      table.starts[i] = open_[i]->start(addressSize);
      table.sizes[i] = open_[i]->limit();
      table.addresses[i] = open_[i]->address();
    }
    queue_.write({*table_}, bytesOf<Table>({&table, 1}));
  }
  return {table_->address()};
}

}  // namespace ptxvk::runtime
