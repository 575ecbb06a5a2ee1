#include "runtime/cuda/driver/transfer.h"

#include <algorithm>
#include <cstring>

#include "runtime/cuda/driver/memory.h"
#include "runtime/cuda/driver/textures.h"

namespace ptxvk::cuda {
namespace {

/// A long download goes through mapped memory in pieces of this size, because a device may have
/// little such memory.
constexpr uint64_t kReadBytes = 8 << 20;
/// An upload from pinned memory up to this size is read at the call.
constexpr uint64_t kStagedBytes = 4 << 20;

struct Size {
  uint64_t rowBytes, height, depth;

  [[nodiscard]] uint64_t bytes() const { return rowBytes * height * depth; }
};

/// One end of a copy: rows in the host's own memory or in a buffer, or a box in an image.
struct End {
  uint8_t* host = nullptr;
  const vulkan::Buffer* buffer = nullptr;
  uint64_t offset = 0;
  uint64_t pitch = 0;
  uint64_t slicePitch = 0;
  vulkan::Image* image = nullptr;
  vulkan::Image::Box box{};
  /// The host's memory is registered, and so stays valid for work that is queued.
  bool isRegistered = false;

  [[nodiscard]] bool isPinned() const { return buffer != nullptr && !buffer->mapped().empty(); }
  [[nodiscard]] bool isPacked(const Size& size) const {
    return image == nullptr && (size.height == 1 || pitch == size.rowBytes) &&
           (size.depth == 1 || slicePitch == size.rowBytes * size.height);
  }
  [[nodiscard]] HostWrites::Range onHost(const Size& size) const {
    return {reinterpret_cast<uintptr_t>(buffer->mapped().data()) + offset, span(size)};
  }
  [[nodiscard]] uint64_t span(const Size& size) const {
    return (size.depth - 1) * slicePitch + (size.height - 1) * pitch + size.rowBytes;
  }
};

End packed(const Size& size, uint8_t* host, const vulkan::Buffer* buffer = nullptr) {
  return {host, buffer, 0, size.rowBytes, size.rowBytes * size.height};
}

End endInArray(Call& call, const CopySide& side, const Size& size) {
  const Array& array = call.find<Array>(side.array);
  const runtime::Image& image = *array.image;
  const uint32_t level = array.level.value_or(0);
  const uint32_t texelBytes = image.format().bytes();
  require(side.xBytes % texelBytes == 0 && size.rowBytes % texelBytes == 0,
          "a copy must take whole texels");
  const uint64_t start[] = {side.xBytes / texelBytes, side.y, side.z};
  const uint64_t count[] = {size.rowBytes / texelBytes, size.height, size.depth};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t most = image.extent().sizeOfLevel(level)[axis];
    require(start[axis] <= most && count[axis] <= most - start[axis], "the copy leaves the array");
  }
  const auto from = [&](size_t axis) { return static_cast<int32_t>(start[axis]); };
  const auto along = [&](size_t axis) { return static_cast<uint32_t>(count[axis]); };
  return {.image = &image.storage(),
          .box = {{from(0), from(1), from(2)}, {along(0), along(1), along(2)}, level}};
}

End endOf(Call& call, const CopySide& side, const Size& size) {
  if (side.type == kArrayMemory) return endInArray(call, side, size);
  require(side.type >= kHostMemory && side.type <= kUnifiedMemory, "there is no such memory type");
  End end{.pitch = side.pitch, .slicePitch = uint64_t{side.pitch} * side.rowsPerSlice};
  const bool hasRows = size.height > 1 || size.depth > 1;
  require(!hasRows || side.pitch >= size.rowBytes, "the pitch is less than a row");
  require(size.depth == 1 || side.rowsPerSlice >= size.height, "a slice has too few rows");
  // Check the size in floating point first, so that the integer sums below cannot overflow. No real
  // memory is as large as this limit.
  const auto real = [](uint64_t value) { return static_cast<double>(value); };
  const double rows = (real(side.z) + real(size.depth - 1)) * real(side.rowsPerSlice) +
                      real(side.y) + real(size.height - 1);
  require(rows * real(side.pitch) + real(side.xBytes) + real(size.rowBytes) < 0x1p48,
          "the copy is too large");

  const uintptr_t base =
      side.type == kHostMemory ? reinterpret_cast<uintptr_t>(side.host) : side.device;
  require(base != 0, "a pointer is null");
  const auto address =
      static_cast<uintptr_t>(base + side.z * end.slicePitch + side.y * end.pitch + side.xBytes);
  const Gpu& gpu = call.gpu();
  // As with CUDA's unified addressing, where a pointer really points takes precedence over the
  // memory type that the caller has stated.
  const bool mayBeOnDevice = side.type != kHostMemory || kAddressSize == 64;
  const Block* block = mayBeOnDevice ? reachableBlockAt(gpu, address) : nullptr;
  if (block == nullptr) {
    const runtime::Pool* extra = call.runtime().extraPools().holding(address, 64);
    const bool isInPool = kAddressSize == 64 && ((extra != nullptr && !extra->isPinned()) ||
                                                 address - call.runtime().pool().address() <
                                                     call.runtime().pool().size());
    require(side.type == kHostMemory || (side.type == kUnifiedMemory && !isInPool),
            "no allocation holds a device address");
    block = blockAt(gpu.hostBlocks, address);
  }
  if (block == nullptr || block->memory == nullptr) {
    end.host = std::bit_cast<uint8_t*>(address);
    end.isRegistered = block != nullptr && end.span(size) <= block->start + block->size - address;
    return end;
  }
  const vulkan::Region region = regionIn(*block, address, end.span(size));
  end.buffer = &region.buffer;
  end.offset = region.offset;
  return end;
}

/// Calls `visit(to, from, bytes)` with the offsets of each run of bytes.
template <typename Visit>
void forEachRun(const End& to, const End& from, const Size& size, const Visit& visit) {
  if (to.isPacked(size) && from.isPacked(size)) return visit(to.offset, from.offset, size.bytes());
  for (uint64_t z = 0; z < size.depth; ++z) {
    for (uint64_t y = 0; y < size.height; ++y) {
      visit(to.offset + z * to.slicePitch + y * to.pitch,
            from.offset + z * from.slicePitch + y * from.pitch, size.rowBytes);
    }
  }
}

void copyOnHost(const End& to, const End& from, const Size& size) {
  forEachRun(to, from, size, [&](uint64_t toOffset, uint64_t fromOffset, uint64_t bytes) {
    std::memmove(to.host + toOffset, from.host + fromOffset, bytes);
  });
}

void copyBetweenBuffers(vulkan::Queue& queue, const End& to, const End& from, const Size& size) {
  std::vector<VkBufferCopy> runs;
  forEachRun(to, from, size, [&](uint64_t toOffset, uint64_t fromOffset, uint64_t bytes) {
    runs.push_back({fromOffset, toOffset, bytes});
  });
  const vulkan::Region source{*from.buffer, from.offset};
  VkCommandBuffer commands =
      queue.nextTransfer({*to.buffer, to.offset}, to.span(size), &source, from.span(size));
  queue.device().table().vkCmdCopyBuffer(commands, from.buffer->get(), to.buffer->get(),
                                         static_cast<uint32_t>(runs.size()), runs.data());
}

/// A new buffer with the source's rows, packed.
std::shared_ptr<vulkan::Buffer> gather(vulkan::Queue& queue, const End& from, const Size& size,
                                       vulkan::Memory memory) {
  if (from.host != nullptr) {
    if (from.isPacked(size)) return queue.stage({from.host, static_cast<size_t>(size.bytes())});
    runtime::Bytes rows(size.bytes());
    copyOnHost(packed(size, rows.data()), from, size);
    return queue.stage(rows);
  }
  auto buffer = std::make_shared<vulkan::Buffer>(queue.device(), size.bytes(), memory);
  if (from.image != nullptr) {
    from.image->copyTo(*buffer, from.box);
  } else {
    copyBetweenBuffers(queue, packed(size, nullptr, buffer.get()), from, size);
  }
  return buffer;
}

void readToHost(Call& call, const End& to, const End& from, const Size& size) {
  vulkan::Queue& queue = call.queue();
  const auto rows = gather(queue, from, size, vulkan::Memory::Readback);
  queue.keepAlive(rows);
  call.waitForAll();
  rows->invalidate(size.bytes());
  copyOnHost(to, packed(size, rows->mapped().data()), size);
}

void readToHostLater(Call& call, const End& to, const End& from, const Size& size) {
  const auto rows = gather(call.queue(), from, size, vulkan::Memory::Readback);
  call.gpu().runOnHost([=] {
    rows->invalidate(size.bytes());
    copyOnHost(to, packed(size, rows->mapped().data()), size);
  });
}

void readInPieces(Call& call, End to, End from, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes; done += kReadBytes) {
    readToHost(call, to, from, {std::min(kReadBytes, bytes - done), 1, 1});
    to.offset += kReadBytes;
    from.offset += kReadBytes;
  }
}

bool overlap(const End& one, const End& other, const Size& size) {
  return one.buffer == other.buffer && one.offset < other.offset + other.span(size) &&
         other.offset < one.offset + one.span(size);
}

void copyToDevice(vulkan::Queue& queue, const End& to, const End& from, const Size& size) {
  if (to.buffer != nullptr && from.buffer != nullptr && !overlap(to, from, size))
    return copyBetweenBuffers(queue, to, from, size);
  if (from.host != nullptr && from.isPacked(size) && to.isPacked(size))
    return queue.write({*to.buffer, to.offset}, {from.host, static_cast<size_t>(size.bytes())});
  const auto rows = gather(queue, from, size, vulkan::Memory::Device);
  if (to.image != nullptr) {
    to.image->copyFrom(*rows, to.box);
  } else {
    copyBetweenBuffers(queue, to, packed(size, nullptr, rows.get()), size);
  }
  queue.keepAlive(rows);
}

void noteWrite(Call& call, const End& to, const Size& size) {
  if (!to.isPinned()) return;
  call.gpu().hostWrites.add(to.onHost(size), call.queue().mark());
  call.queue().publishToHost();
}

bool awaitsHostFunction(Call& call) {
  const uint64_t mark = call.gpu().hostFunctionMark;
  return mark != 0 && call.queue().progress() < mark;
}

/// PhysX overwrites its staging memory soon after starting an asynchronous upload, and relies on
/// the GPU having read it by then. So the source is read during the call, unless earlier work may
/// still change it.
void readAtTheCall(Call& call, End& from, const Size& size) {
  if (!from.isPinned() || size.bytes() > kStagedBytes || awaitsHostFunction(call)) return;
  HostWrites& writes = call.gpu().hostWrites;
  if (writes.mayChange(from.onHost(size))) writes.advanceTo(call.queue().progress());
  if (writes.mayChange(from.onHost(size))) return;
  from = {from.buffer->mapped().data() + from.offset, nullptr, 0, from.pitch, from.slicePitch};
}

}  // namespace

void transfer(Call& call, const Copy3D& copy, Ordering ordering) {
  call.workIn(ordering.value_or(Handle{}));
  const Size size{copy.widthBytes, copy.height, copy.depth};
  if (size.rowBytes == 0 || size.height == 0 || size.depth == 0) return;
  const End to = endOf(call, copy.to, size);
  End from = endOf(call, copy.from, size);
  if (from.host != nullptr && to.host == nullptr && awaitsHostFunction(call)) {
    // A queued host function may write to the source, so wait for it. Waiting releases the lock, so
    // both ends of the copy must then be looked up again.
    call.waitFor(call.gpu().hostFunctionMark);
    return transfer(call, copy, ordering);
  }
  if (to.host == nullptr) {
    if (!to.isPinned()) readAtTheCall(call, from, size);
    copyToDevice(call.queue(), to, from, size);
    noteWrite(call, to, size);
    if (!ordering && (to.isPinned() || from.isPinned())) call.waitForAll();
  } else if (from.host != nullptr) {
    call.waitForAll();
    copyOnHost(to, from, size);
  } else if (ordering && to.isRegistered && size.bytes() <= kReadBytes) {
    readToHostLater(call, to, from, size);
  } else if (to.isPacked(size) && from.isPacked(size)) {
    readInPieces(call, to, from, size.bytes());
  } else {
    readToHost(call, to, from, size);
  }
}

void fill(Call& call, const Fill& rows, Ordering ordering) {
  call.workIn(ordering.value_or(Handle{}));
  if (rows.width == 0 || rows.height == 0) return;
  require(rows.width <= SIZE_MAX / rows.elementBytes, "the fill is too large");
  require(rows.start % rows.elementBytes == 0 &&
              (rows.height == 1 || rows.pitch % rows.elementBytes == 0),
          "the elements are not aligned");
  const Size size{uint64_t{rows.width} * rows.elementBytes, rows.height, 1};
  const End to =
      endOf(call, {.type = kDeviceMemory, .device = rows.start, .pitch = rows.pitch}, size);
  uint32_t word = rows.value;
  for (uint32_t bytes = rows.elementBytes; bytes < 4; bytes *= 2) word |= word << (8 * bytes);
  vulkan::Queue& queue = call.queue();
  forEachRun(to, to, size, [&](uint64_t offset, uint64_t, uint64_t bytes) {
    queue.fill({*to.buffer, offset}, bytes, word);
  });
  noteWrite(call, to, size);
  if (!ordering && to.isPinned()) call.waitForAll();
}

}  // namespace ptxvk::cuda
