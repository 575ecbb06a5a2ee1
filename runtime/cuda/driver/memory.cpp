#include "runtime/cuda/driver/memory.h"

#include <fmt/format.h>

#include <cstring>

#include "runtime/core/error.h"
#include "runtime/cuda/driver/device.h"
#include "translator/abi/windows.h"

namespace ptxvk::cuda {
namespace {

using Kind = Block::Kind;

/// Whether kernels reach pinned memory by the host's own pointers.
constexpr bool kIsUnified = kAddressSize == 64;
enum HostFlags : unsigned { kPortable = 1, kMapped = 2, kWriteCombined = 4, kReadOnly = 8 };
constexpr size_t kPitchAlignment = 256;
constexpr uint32_t kPageBytes = 4096;
/// Past this many blocks, small ones no longer get a page each.
constexpr size_t kMostPagedBlocks = 1024;

uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

/// Finds a pool with room for the allocation, including any padding that is needed to align its
/// pointer.
runtime::Pool& poolWithRoom(runtime::Context& device, bool isOnHost, uint64_t size,
                            uint32_t alignment) {
  const uint64_t padded = std::max(size, size + alignment);
  runtime::ExtraPools& extra = device.extraPools();
  if (isOnHost) return extra.pinnedWithRoom(padded, alignment);
  return extra.unusedDeviceBytes() == 0 || device.pool().hasRoomFor(padded, alignment)
             ? device.pool()
             : extra.deviceWithRoom(padded, alignment);
}

uintptr_t allocate(Call& call, Kind kind, uint64_t size, unsigned flags = 0) {
  Gpu& gpu = call.gpu();
  require(size != 0, "the size is 0");
  const bool isOnHost = kind != Kind::Device;
  Blocks& blocks = isOnHost ? gpu.hostBlocks : gpu.deviceBlocks;
  // PhysX divides its allocations up by itself. It relies on each starting at a page boundary, and
  // on its being filled with zeros.
  const bool isPaged = size >= kPageBytes || blocks.size() < kMostPagedBlocks;
  const uint32_t alignment = isPaged ? kPageBytes : kPitchAlignment;
  const uint32_t addressSize = isOnHost ? 64 : kAddressSize;
  std::unique_ptr<runtime::Allocation> memory;
  uint64_t slack = 0;
  try {
    runtime::Pool& pool = poolWithRoom(gpu.runtime, isOnHost, size, alignment);
    slack = -pool.start(addressSize) % alignment;
    memory = std::make_unique<runtime::Allocation>(pool, std::max(size, size + slack), alignment);
  } catch (const runtime::PoolError&) {
    throw Failure{Result::OutOfMemory,
                  fmt::format("there is no room for {} more bytes; raise {}", size,
                              isOnHost ? "PTXVK_PINNED_SIZE" : "PTXVK_POOL_SIZE")};
  }
  const auto start = static_cast<uintptr_t>(memory->pointer(addressSize) + slack);
  if (isOnHost) {
    std::memset(std::bit_cast<void*>(start), 0, static_cast<size_t>(size));
    if (kIsUnified) gpu.runtime.extraPools().open(memory->pool());
  } else {
    memory->clear();
  }
  Block block{kind, ContextStack::get().top(), start, static_cast<size_t>(size), flags};
  block.memory = memory.get();
  block.offset = slack;
  block.owned = std::move(memory);
  blocks.insert_or_assign(start, std::move(block));
  return start;
}

/// Where kernels see the start of a block of pinned memory.
DevicePointer deviceStartOf(const Block& pinned) {
  return static_cast<DevicePointer>(pinned.memory->pointer(kAddressSize) + pinned.offset);
}

/// Kernels cannot reach a program's own memory, so they get a copy that is kept in step with it.
void addMirror(Gpu& gpu, Block& registered) {
  // The copy is aligned as the original is.
  registered.offset = registered.start % kPitchAlignment;
  try {
    const uint64_t size = registered.offset + registered.size;
    registered.owned =
        std::make_unique<runtime::Allocation>(gpu.runtime.extraPools().pinnedWithRoom(size), size);
  } catch (const runtime::PoolError&) {
    throw Failure{
        Result::OutOfMemory,
        "kernels have no room for their copy of registered memory; raise PTXVK_PINNED_SIZE"};
  }
  registered.memory = registered.owned.get();
  const auto copy = static_cast<uintptr_t>(registered.memory->pointer(64) + registered.offset);
  registered.mirror = std::make_shared<Mirror>(
      std::span(std::bit_cast<uint8_t*>(registered.start), registered.size),
      std::bit_cast<uint8_t*>(copy));
  gpu.mirrors.all.push_back(registered.mirror);
}

/// Returns the pointer through which kernels reach pinned or registered memory. A 32-bit program's
/// kernels get the slower code for reaching such memory only once this has been called.
DevicePointer map(Gpu& gpu, const Block& pinned, uintptr_t address) {
  if (kIsUnified && pinned.kind != Kind::Registered) return address;
  if (pinned.memory == nullptr) addMirror(gpu, gpu.hostBlocks.at(pinned.start));
  const runtime::Pool& pool = pinned.memory->pool();
  require(kIsUnified || pool.start(32) + pool.size() <= abi::kLargestPool,
          "32-bit pointers cannot reach both pools; lower PTXVK_POOL_SIZE or PTXVK_PINNED_SIZE",
          Result::OutOfMemory);
  const DevicePointer start = deviceStartOf(pinned);
  gpu.deviceBlocks.try_emplace(start, Block{Kind::Mapped, pinned.owner, start, pinned.size,
                                            pinned.flags, pinned.memory, pinned.offset});
  gpu.runtime.extraPools().open(pool);
  return start + (address - pinned.start);
}

bool erase(Blocks& blocks, uintptr_t start, Kind kind) {
  const auto found = blocks.find(start);
  if (found == blocks.end() || found->second.kind != kind) return false;
  blocks.erase(found);
  return true;
}

void freeOnDevice(Call& call, DevicePointer pointer) {
  Gpu& gpu = call.gpu();
  if (pointer == 0 || erase(gpu.deviceBlocks, pointer, Kind::Device)) return;
  // The host could write to it again while earlier work still uses it.
  call.waitForAll();
  require(erase(gpu.hostBlocks, pointer, Kind::Managed), "that is not the start of an allocation");
}

const Block& hostBlockAt(Call& call, const void* pointer) {
  const Block* block = blockAt(call.gpu().hostBlocks, addressOf(pointer));
  require(block != nullptr, "the memory is not pinned");
  return *block;
}

/// A null block gives null values.
void describe(Call& call, const Block* block, DevicePointer pointer, PointerAttribute attribute,
              void* value) {
  const auto put = [&](auto known) {
    if (block == nullptr) known = {};
    std::memcpy(&at(static_cast<char*>(value)), &known, sizeof(known));
  };
  const Block none{};
  const Block& found = block == nullptr ? none : *block;
  const bool isOnHost = found.kind != Kind::Device && found.kind != Kind::Variable;
  const bool isMapping = found.kind == Kind::Mapped;
  switch (attribute) {
    case kPointerContext: return put(found.owner);
    case kPointerMemoryType:
      return put(isOnHost && found.kind != Kind::Managed ? kHostMemory : kDeviceMemory);
    case kPointerOnDevice:
      if (!isOnHost || isMapping) return put(pointer);
      return put(found.memory == nullptr && (found.flags & kMapped) == 0
                     ? 0
                     : map(*call.driver.gpu, found, pointer));
    case kPointerOnHost:
      if (!isMapping) return put(isOnHost ? pointer : 0);
      return put(pointer + static_cast<uintptr_t>(found.memory->pointer(64) -
                                                  found.memory->pointer(kAddressSize)));
    case kPointerIsManaged: return put(found.kind == Kind::Managed ? 1 : 0);
    case kPointerDevice: return put(0);
    case kPointerRangeStart: return put(found.start);
    case kPointerRangeSize: return put(found.size);
  }
  throw Failure{Result::NotSupported,
                fmt::format("attribute {} is not supported", static_cast<int>(attribute))};
}

const Block* anyBlockAt(Call& call, DevicePointer pointer) {
  call.checkDevice(0);
  const Gpu* gpu = call.driver.gpu.get();
  if (gpu == nullptr) return nullptr;
  const Block* block = blockAt(gpu->deviceBlocks, pointer);
  return block != nullptr ? block : blockAt(gpu->hostBlocks, pointer);
}

/// Managed memory never moves, so a hint about it needs only to be well formed.
void checkHint(Call& call, DevicePointer pointer, size_t bytes) {
  const Block* block = blockAt(call.gpu().hostBlocks, pointer);
  require(block != nullptr && block->kind == Kind::Managed, "the memory is not managed");
  regionIn(*block, pointer, bytes);
}

struct Location {
  int type, id;
};

}  // namespace

const Block* blockAt(const Blocks& blocks, uintptr_t address) {
  const auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return nullptr;
  const Block& block = std::prev(after)->second;
  return address - block.start < block.size ? &block : nullptr;
}

const Block* reachableBlockAt(const Gpu& gpu, DevicePointer pointer) {
  if (const Block* block = blockAt(gpu.deviceBlocks, pointer)) return block;
  const Block* block = kIsUnified ? blockAt(gpu.hostBlocks, pointer) : nullptr;
  return block != nullptr && block->memory != nullptr ? block : nullptr;
}

vulkan::Region regionIn(const Block& block, uintptr_t address, uint64_t size) {
  const uint64_t offset = address - block.start;
  require(size <= block.size - offset, "the bytes run past the end of their allocation");
  return block.memory->region() + block.offset + offset;
}

void noteKernelWrites(Gpu& gpu) {
  const uint64_t mark = gpu.runtime.queue().mark();
  if (kIsUnified) return gpu.hostWrites.add({0, UINT64_MAX}, mark);
  // Mappings lie above all other blocks.
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;
  for (auto entry = gpu.deviceBlocks.lower_bound(static_cast<uintptr_t>(gpu.runtime.pool().size()));
       entry != gpu.deviceBlocks.end(); ++entry) {
    const Block& mapping = entry->second;
    const uint64_t onHost = mapping.memory->pointer(64) + mapping.offset;
    start = std::min(start, onHost);
    end = std::max(end, onHost + mapping.size);
  }
  if (start < end) gpu.hostWrites.add({start, end - start}, mark);
}

extern "C" {

Result CUDAAPI cuMemGetInfo_v2(size_t* unused, size_t* total) {
  return serve([&](Call& call) {
    runtime::Context& device = call.runtime();
    const runtime::Pool& pool = device.pool();
    // Only this part of the pool already has device memory behind it. The rest of it, and any
    // further pool, needs memory that a renderer may have taken by now.
    const uint64_t backed = pool.limit() - pool.usedBytes();
    if (unused != nullptr) {
      *unused =
          static_cast<size_t>(std::min(pool.unusedBytes() + device.extraPools().unusedDeviceBytes(),
                                       backed + device.device().info().availableBytes() / 8 * 7));
    }
    if (total != nullptr) *total = totalMemoryOf(*call.settings().device);
  });
}

Result CUDAAPI cuMemAlloc_v2(DevicePointer* pointer, size_t bytes) {
  return serve([&](Call& call) {
    DevicePointer& start = at(pointer);
    start = allocate(call, Kind::Device, bytes);
  });
}

Result CUDAAPI cuMemAllocAsync(DevicePointer* pointer, size_t bytes, Handle stream) {
  return serve([&](Call& call) {
    DevicePointer& start = at(pointer);
    call.stream(stream);
    start = bytes == 0 ? 0 : allocate(call, Kind::Device, bytes);
  });
}

Result CUDAAPI cuMemAllocPitch_v2(DevicePointer* pointer, size_t* pitch, size_t widthBytes,
                                  size_t height, unsigned elementBytes) {
  return serve([&](Call& call) {
    DevicePointer& start = at(pointer);
    require(elementBytes == 4 || elementBytes == 8 || elementBytes == 16,
            "an element must have 4, 8 or 16 bytes");
    require(widthBytes <= INT32_MAX && height <= UINT32_MAX, "the size is too large",
            Result::OutOfMemory);
    at(pitch) = ir::alignUp(widthBytes, kPitchAlignment);
    start = allocate(call, Kind::Device, uint64_t{*pitch} * height);
  });
}

Result CUDAAPI cuMemAllocManaged(DevicePointer* pointer, size_t bytes, unsigned flags) {
  return serve([&](Call& call) {
    DevicePointer& start = at(pointer);
    require(kIsUnified, "a 32-bit program has no managed memory", Result::NotSupported);
    require(flags == 1 || flags == 2, "the memory must be attached globally or to the host");
    start = allocate(call, Kind::Managed, bytes);
  });
}

Result CUDAAPI cuMemFree_v2(DevicePointer pointer) {
  return serve([&](Call& call) {
    // Our allocator does not need to wait here, but CUDA does wait, and programs rely on that.
    if (pointer != 0) call.waitForAll();
    freeOnDevice(call, pointer);
  });
}

Result CUDAAPI cuMemFreeAsync(DevicePointer pointer, Handle stream) {
  return serve([&](Call& call) {
    call.stream(stream);
    freeOnDevice(call, pointer);
  });
}

Result CUDAAPI cuMemGetAddressRange_v2(DevicePointer* start, size_t* bytes, DevicePointer pointer) {
  return serve([&](Call& call) {
    const Block* block = reachableBlockAt(call.gpu(), pointer);
    require(block != nullptr, "no allocation holds that address", Result::NotFound);
    if (start != nullptr) *start = block->start;
    if (bytes != nullptr) *bytes = block->size;
  });
}

Result CUDAAPI cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return serve([&](Call& call) {
    void*& start = at(pointer);
    require((flags & ~(kPortable | kMapped | kWriteCombined)) == 0, "a flag is unknown");
    start = bytes == 0 ? nullptr : std::bit_cast<void*>(allocate(call, Kind::Pinned, bytes, flags));
  });
}

Result CUDAAPI cuMemAllocHost_v2(void** pointer, size_t bytes) {
  return cuMemHostAlloc(pointer, bytes, 0);
}

Result CUDAAPI cuMemFreeHost(void* pointer) {
  return serve([&](Call& call) {
    call.waitForAll();
    if (pointer == nullptr) return;
    Gpu& gpu = call.gpu();
    const Block& block = hostBlockAt(call, pointer);
    require(block.kind == Kind::Pinned && block.start == addressOf(pointer),
            "that is not the start of pinned memory");
    erase(gpu.deviceBlocks, deviceStartOf(block), Kind::Mapped);
    gpu.hostBlocks.erase(addressOf(pointer));
  });
}

Result CUDAAPI cuMemHostGetDevicePointer_v2(DevicePointer* onDevice, void* pointer,
                                            unsigned flags) {
  return serve([&](Call& call) {
    require(flags == 0, "the flags must be 0");
    const Block& block = hostBlockAt(call, pointer);
    at(onDevice) = map(call.gpu(), block, addressOf(pointer));
  });
}

Result CUDAAPI cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return serve([&](Call& call) { at(flags) = hostBlockAt(call, pointer).flags; });
}

// Until the program asks for a device pointer to it, registered memory is copied like any other
// host memory.
Result CUDAAPI cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags) {
  return serve([&](Call& call) {
    Blocks& blocks = call.gpu().hostBlocks;
    const uintptr_t start = addressOf(pointer);
    require(start != 0 && bytes != 0, "the range is empty");
    require((flags & ~(kPortable | kMapped | kReadOnly)) == 0,
            "the memory of a device cannot be registered", Result::NotSupported);
    const auto next = blocks.lower_bound(start);
    require(
        blockAt(blocks, start) == nullptr && (next == blocks.end() || next->first - start >= bytes),
        "some of the memory is pinned already", Result::AlreadyRegistered);
    blocks.emplace(start, Block{Kind::Registered, ContextStack::get().top(), start, bytes, flags});
  });
}

Result CUDAAPI cuMemHostUnregister(void* pointer) {
  return serve([&](Call& call) {
    call.waitForAll();
    Gpu& gpu = call.gpu();
    const auto block = gpu.hostBlocks.find(addressOf(pointer));
    if (block != gpu.hostBlocks.end() && block->second.mirror)
      erase(gpu.deviceBlocks, deviceStartOf(block->second), Kind::Mapped);
    require(erase(gpu.hostBlocks, addressOf(pointer), Kind::Registered),
            "the memory is not registered", Result::NotRegistered);
  });
}

Result CUDAAPI cuMemAdvise(DevicePointer pointer, size_t bytes, int, int) {
  return serve([&](Call& call) { checkHint(call, pointer, bytes); });
}

Result CUDAAPI cuMemAdvise_v2(DevicePointer pointer, size_t bytes, int, Location) {
  return serve([&](Call& call) { checkHint(call, pointer, bytes); });
}

Result CUDAAPI cuMemPrefetchAsync(DevicePointer pointer, size_t bytes, int, Handle) {
  return serve([&](Call& call) { checkHint(call, pointer, bytes); });
}

Result CUDAAPI cuMemPrefetchAsync_v2(DevicePointer pointer, size_t bytes, Location, unsigned,
                                     Handle) {
  return serve([&](Call& call) { checkHint(call, pointer, bytes); });
}

Result CUDAAPI cuPointerGetAttribute(void* value, PointerAttribute attribute,
                                     DevicePointer pointer) {
  return serve([&](Call& call) {
    const Block* block = anyBlockAt(call, pointer);
    require(block != nullptr, "no allocation holds that address");
    describe(call, block, pointer, attribute, value);
  });
}

Result CUDAAPI cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes,
                                      void** values, DevicePointer pointer) {
  return serve([&](Call& call) {
    const Block* block = anyBlockAt(call, pointer);
    require(attributes != nullptr && values != nullptr, "a pointer is null");
    for (unsigned i = 0; i < count; ++i) describe(call, block, pointer, attributes[i], values[i]);
  });
}

}  // extern "C"

}  // namespace ptxvk::cuda
