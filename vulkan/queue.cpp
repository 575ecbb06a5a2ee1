#include "vulkan/queue.h"

#include <algorithm>

namespace ptxvk::vulkan {
namespace {

/// Enough to hide the cost of a submission, and few enough that the device starts early.
constexpr uint32_t kCommandsPerBatch = 32;
constexpr VkPipelineStageFlags kOwnStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

}  // namespace

Queue::Queue(const Device& device) : device_(device) {
  device.table().vkGetDeviceQueue(device.get(), device.info().queueFamily, 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = device.info().queueFamily};
  pool_ = {device, pool, "create a command pool"};
  const VkSemaphoreTypeCreateInfo timeline{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  progress_ = {device, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline},
               "create a semaphore"};
}

Queue::~Queue() { device_.table().vkQueueWaitIdle(queue_); }

void Queue::begin() {
  retireFinished();
  if (spare_.empty()) {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_.get(),
                                           .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(device_.table().vkAllocateCommandBuffers(device_.get(), &info, &commands),
          "allocate a command buffer");
    spare_.push_back(commands);
  }
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(device_.table().vkBeginCommandBuffer(spare_.back(), &info), "record commands");
  current_.commands = spare_.back();
  spare_.pop_back();
}

void Queue::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const {
  const VkMemoryBarrier memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
      .dstAccessMask = accesses};
  device_.table().vkCmdPipelineBarrier(current_.commands, kOwnStages, stages, 0, 1, &memory, 0,
                                       nullptr, 0, nullptr);
}

VkCommandBuffer Queue::nextCommand() {
  if (current_.commandCount == kCommandsPerBatch) flush();
  if (current_.commands == VK_NULL_HANDLE) begin();
  ++current_.commandCount;
  barrier(kOwnStages, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                          VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  return current_.commands;
}

void Queue::flush() {
  if (current_.commands == VK_NULL_HANDLE) return;
  barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  Batch batch = std::exchange(current_, {});
  batch.number = batchCount_ + 1;
  check(device_.table().vkEndCommandBuffer(batch.commands), "record commands");
  VkSemaphore semaphore = progress_.get();
  const VkTimelineSemaphoreSubmitInfo signal{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &batch.number};
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &signal,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &batch.commands,
                            .signalSemaphoreCount = 1,
                            .pSignalSemaphores = &semaphore};
  check(device_.table().vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "submit work");
  batchCount_ = batch.number;
  submitted_.push_back(std::move(batch));
}

void Queue::finish() {
  flush();
  VkSemaphore semaphore = progress_.get();
  const VkSemaphoreWaitInfo wait{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &semaphore,
                                 .pValues = &batchCount_};
  check(device_.table().vkWaitSemaphores(device_.get(), &wait, UINT64_MAX), "finish the work");
  retireFinished();
  current_.kept.clear();
}

void Queue::retireFinished() {
  uint64_t finished = 0;
  check(device_.table().vkGetSemaphoreCounterValue(device_.get(), progress_.get(), &finished),
        "follow the work");
  while (!submitted_.empty() && submitted_.front().number <= finished) {
    spare_.push_back(submitted_.front().commands);
    submitted_.pop_front();
  }
}

std::shared_ptr<Buffer> Queue::stage(std::span<const uint8_t> bytes) const {
  auto staging = std::make_shared<Buffer>(device_, bytes.size(), Memory::Upload);
  std::ranges::copy(bytes, staging->mapped().begin());
  return staging;
}

void Queue::write(const Buffer& buffer, uint64_t offset, std::span<const uint8_t> bytes) {
  constexpr size_t kLargestInline = 4096;
  if (bytes.empty()) return;
  if (bytes.size() <= kLargestInline && (offset | bytes.size()) % 4 == 0) {
    return device_.table().vkCmdUpdateBuffer(nextCommand(), buffer.get(), offset, bytes.size(),
                                             bytes.data());
  }
  const std::shared_ptr<Buffer> staging = stage(bytes);
  const VkBufferCopy region{.dstOffset = offset, .size = bytes.size()};
  device_.table().vkCmdCopyBuffer(nextCommand(), staging->get(), buffer.get(), 1, &region);
  keepAlive(staging);
}

void Queue::clear(const Buffer& buffer, uint64_t offset, uint64_t size) {
  if (size != 0) device_.table().vkCmdFillBuffer(nextCommand(), buffer.get(), offset, size, 0);
}

std::vector<uint8_t> Queue::read(const Buffer& buffer, uint64_t offset, uint64_t size) {
  if (size == 0) return {};
  const Buffer staging(device_, size, Memory::Readback);
  const VkBufferCopy region{.srcOffset = offset, .size = size};
  device_.table().vkCmdCopyBuffer(nextCommand(), buffer.get(), staging.get(), 1, &region);
  finish();
  return {staging.mapped().begin(), staging.mapped().end()};
}

}  // namespace ptxvk::vulkan
