#include "vulkan/buffer.h"

#include <fmt/format.h>
#include <vk_mem_alloc.h>

#include "vulkan/error.h"

namespace ptxvk::vulkan {

Buffer::Buffer(const Device& device, uint64_t size, Memory memory) : device_(device) {
  // What CUDA promises of its allocations.
  constexpr VkDeviceSize kAlignment = 256;
  // An application may draw from the pool.
  constexpr VkBufferUsageFlags kDrawing = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                          VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                          VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  constexpr VkBufferCreateFlags kSparse =
      VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT;
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .flags = memory == Memory::Sparse ? kSparse : 0,
      .size = size,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               (device.info().foreign ? kDrawing : 0)};
  // In the host's memory, kernels would be many times slower with nothing to say why.
  VmaAllocationCreateInfo request{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
                                  .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  if (memory != Memory::Device) {
    request = {.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT,
               .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST,
               .requiredFlags = memory == Memory::Shared
                                    ? VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_HOST_COHERENT_BIT}
                                    : 0};
    request.flags |= memory == Memory::Upload
                         ? VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT
                         : VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;
  }
  VmaAllocationInfo allocated{};
  const VkResult result =
      memory == Memory::Sparse
          ? device.table().vkCreateBuffer(device.get(), &info, nullptr, &buffer_)
          : vmaCreateBufferWithAlignment(device.allocator(), &info, &request, kAlignment, &buffer_,
                                         &allocation_, &allocated);
  if (result != VK_SUCCESS) check(result, fmt::format("allocate {} bytes", size));
  if (memory > Memory::Sparse)
    mapped_ = {static_cast<uint8_t*>(allocated.pMappedData), static_cast<size_t>(size)};
  const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = buffer_};
  address_ = device.table().vkGetBufferDeviceAddress(device.get(), &query);
}

void Buffer::flush() const {
  check(vmaFlushAllocation(device_.allocator(), allocation_, 0, VK_WHOLE_SIZE), "flush an upload");
}

void Buffer::invalidate(uint64_t size) const {
  check(vmaInvalidateAllocation(device_.allocator(), allocation_, 0, size), "read results");
}

Buffer::~Buffer() { vmaDestroyBuffer(device_.allocator(), buffer_, allocation_); }

}  // namespace ptxvk::vulkan
