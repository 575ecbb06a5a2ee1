#include "vulkan/queue.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ptxvk::vulkan {
namespace {

/// Enough to hide the cost of a submission, and few enough that the device starts early.
constexpr uint32_t kCommandsPerBatch = 32;

/// Copies go through this much host memory at a time, since a heap of it may be small.
constexpr uint64_t kStagingBytes = 8 << 20;

VkPipelineStageFlags stageOf(Work work) {
  return work == Work::Compute ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
                               : VK_PIPELINE_STAGE_TRANSFER_BIT;
}

VkAccessFlags writesOf(Work work) {
  return work == Work::Compute ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_TRANSFER_WRITE_BIT;
}

VkAccessFlags readsOf(Work work) {
  return work == Work::Compute ? VK_ACCESS_SHADER_READ_BIT : VK_ACCESS_TRANSFER_READ_BIT;
}

}  // namespace

Queue::Queue(const Device& device) : device_(device) {
  const DeviceInfo& info = device.info();
  device.table().vkGetDeviceQueue(device.get(), info.queueFamily,
                                  info.foreign ? info.foreign->queueIndex : 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = info.queueFamily};
  pool_ = {device, pool, "create a command pool"};
  const VkSemaphoreTypeCreateInfo timeline{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  progress_ = {device, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline},
               "create a semaphore"};
}

Queue::~Queue() { drain(); }

void Queue::drain() const { device_.table().vkQueueWaitIdle(queue_); }

void Queue::begin() {
  progress();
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
  fenceOffForeignWork();
}

// An application's commands share the queue, and may use the pool at any stage.
void Queue::fenceOffForeignWork() const {
  if (!device_.info().foreign) return;
  const VkMemoryBarrier memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  device_.table().vkCmdPipelineBarrier(current_.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0,
                                       nullptr, 0, nullptr);
}

// Barriers form a chain, so each needs only the stage of the command before it.
void Queue::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = writesOf(lastWork_),
                               .dstAccessMask = accesses};
  device_.table().vkCmdPipelineBarrier(current_.commands, stageOf(lastWork_), stages, 0, 1, &memory,
                                       0, nullptr, 0, nullptr);
}

VkCommandBuffer Queue::nextCommand(Work work) {
  if (current_.commandCount == kCommandsPerBatch) flush();
  if (current_.commands == VK_NULL_HANDLE) begin();
  ++current_.commandCount;
  barrier(stageOf(work), readsOf(work) | writesOf(work));
  lastWork_ = work;
  return current_.commands;
}

void Queue::publishToHost() const {
  if (hasUnsubmitted()) barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

void Queue::flush() {
  check(submission_, "submit work");
  if (current_.commands == VK_NULL_HANDLE) return;
  publishToHost();
  fenceOffForeignWork();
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
  submission_ = device_.table().vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE);
  check(submission_, "submit work");
  batchCount_ = batch.number;
  submitted_.push_back(std::move(batch));
}

bool Queue::waitFor(uint64_t mark, uint64_t nanoseconds) const {
  VkSemaphore semaphore = progress_.get();
  const VkSemaphoreWaitInfo wait{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &semaphore,
                                 .pValues = &mark};
  const VkResult result = device_.table().vkWaitSemaphores(device_.get(), &wait, nanoseconds);
  if (result != VK_TIMEOUT) check(result, "finish the work");
  return result != VK_TIMEOUT;
}

void Queue::finish() {
  flush();
  waitFor(batchCount_);
  progress();
}

uint64_t Queue::progress() {
  uint64_t finished = 0;
  check(device_.table().vkGetSemaphoreCounterValue(device_.get(), progress_.get(), &finished),
        "follow the work");
  while (!submitted_.empty() && submitted_.front().number <= finished) {
    spare_.push_back(submitted_.front().commands);
    submitted_.pop_front();
  }
  if (finished == mark()) {
    current_.kept.clear();
    stagedBytes_ = 0;
  }
  return finished;
}

std::shared_ptr<Buffer> Queue::stage(std::span<const uint8_t> bytes) {
  if (stagedBytes_ > 3 * kStagingBytes) finish();
  stagedBytes_ += bytes.size();
  auto staging = std::make_shared<Buffer>(device_, bytes.size(), Memory::Upload);
  std::ranges::copy(bytes, staging->mapped().begin());
  staging->flush();
  return staging;
}

void Queue::write(Region to, std::span<const uint8_t> bytes) {
  constexpr size_t kLargestInline = 65536;
  if (bytes.empty()) return;
  if (bytes.size() <= kLargestInline && (to.offset | bytes.size()) % 4 == 0) {
    return device_.table().vkCmdUpdateBuffer(nextCommand(Work::Transfer), to.buffer.get(),
                                             to.offset, bytes.size(), bytes.data());
  }
  for (size_t at = 0; at < bytes.size(); at += kStagingBytes) {
    const std::shared_ptr<Buffer> staging =
        stage(bytes.subspan(at, std::min<size_t>(kStagingBytes, bytes.size() - at)));
    copy(to + at, {*staging}, staging->mapped().size());
    keepAlive(staging);
  }
}

void Queue::copy(Region to, Region from, uint64_t size) {
  const VkBufferCopy region{from.offset, to.offset, size};
  if (size != 0)
    device_.table().vkCmdCopyBuffer(nextCommand(Work::Transfer), from.buffer.get(), to.buffer.get(),
                                    1, &region);
}

void Queue::fill(Region to, uint64_t size, uint32_t word) {
  const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(word);
  const uint64_t head = std::min(size, (0 - to.offset) % 4);
  const uint64_t middle = (size - head) / 4 * 4;
  write(to, std::span(bytes).subspan(to.offset % 4, head));
  if (middle != 0)
    device_.table().vkCmdFillBuffer(nextCommand(Work::Transfer), to.buffer.get(), to.offset + head,
                                    middle, word);
  write(to + head + middle, std::span(bytes).first(size - head - middle));
}

void Queue::read(Region from, std::span<uint8_t> bytes) {
  if (readback_ == nullptr)
    readback_ = std::make_unique<Buffer>(device_, kStagingBytes, Memory::Readback);
  for (size_t at = 0; at < bytes.size(); at += kStagingBytes) {
    const size_t size = std::min<size_t>(kStagingBytes, bytes.size() - at);
    copy({*readback_}, from + at, size);
    finish();
    readback_->invalidate(size);
    std::ranges::copy(readback_->mapped().first(size), &bytes[at]);
  }
}

}  // namespace ptxvk::vulkan
