#include "vulkan/sparse_memory.h"

#include <fmt/format.h>
#include <vk_mem_alloc.h>

#include <algorithm>

namespace ptxvk::vulkan {

SparseMemory::SparseMemory(Queue& queue, const Buffer& buffer)
    : queue_(queue), buffer_(buffer), bound_(makeTimeline(queue.device())) {
  const Device& device = queue.device();
  const DeviceInfo& info = device.info();
  device.table().vkGetDeviceQueue(device.get(), info.bindingFamily.value_or(info.queueFamily), 0,
                                  &binder_);
  device.table().vkGetBufferMemoryRequirements(device.get(), buffer.get(), &requirements_);
}

SparseMemory::~SparseMemory() {
  const Device& device = queue_.device();
  device.table().vkQueueWaitIdle(binder_);
  queue_.drain();
  vmaFreeMemoryPages(device.allocator(), pieces_.size(), pieces_.data());
}

void SparseMemory::growTo(uint64_t bytes) {
  const Device& device = queue_.device();
  VkMemoryRequirements piece = requirements_;
  piece.size = std::min((bytes + piece.alignment - 1) / piece.alignment * piece.alignment,
                        requirements_.size) -
               size_;
  const VmaAllocationCreateInfo request{.flags = VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT,
                                        .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  VmaAllocation allocation = nullptr;
  VmaAllocationInfo allocated{};
  check(vmaAllocateMemory(device.allocator(), &piece, &request, &allocation, &allocated),
        fmt::format("allocate {} bytes", piece.size));
  pieces_.push_back(allocation);

  const VkSparseMemoryBind range{size_, piece.size, allocated.deviceMemory, allocated.offset};
  const VkSparseBufferMemoryBindInfo ranges{buffer_.get(), 1, &range};
  // Each binding waits for the one before it, so later work need wait only for the last.
  const uint64_t after = pieces_.size();
  const uint64_t before = after - 1;
  VkSemaphore semaphore = bound_.get();
  const VkTimelineSemaphoreSubmitInfo values{
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &before, 1, &after};
  const VkBindSparseInfo binding{.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
                                 .pNext = &values,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &semaphore,
                                 .bufferBindCount = 1,
                                 .pBufferBinds = &ranges,
                                 .signalSemaphoreCount = 1,
                                 .pSignalSemaphores = &semaphore};
  const VkResult result = device.table().vkQueueBindSparse(binder_, 1, &binding, VK_NULL_HANDLE);
  if (result != VK_SUCCESS) {
    vmaFreeMemory(device.allocator(), allocation);
    pieces_.pop_back();
  }
  check(result, "bind memory");
  size_ += piece.size;
  queue_.holdUntil(semaphore, after);
}

}  // namespace ptxvk::vulkan
