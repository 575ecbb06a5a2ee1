#include "vulkan/queue.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace ptxvk::vulkan {
namespace {

/// The first batch is short, so that an idle device starts early. Those that follow it grow, to
/// hide the cost of a submission.
constexpr uint32_t kShortestBatch = 32;
constexpr uint32_t kLongestBatch = 512;

/// The most transfers that are compared with each other.
constexpr size_t kMostAccesses = 64;
/// What `vkCmdUpdateBuffer` can take.
constexpr size_t kLargestInline = 65536;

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

OwnedSemaphore makeTimeline(const Device& device) {
  const VkSemaphoreTypeCreateInfo timeline{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  return {device, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline},
          "create a semaphore"};
}

Queue::Queue(const Device& device)
    : device_(device), progress_(makeTimeline(device)), commandsPerBatch_(kShortestBatch) {
  const DeviceInfo& info = device.info();
  device.table().vkGetDeviceQueue(device.get(), info.queueFamily,
                                  info.foreign ? info.foreign->queueIndex : 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = info.queueFamily};
  pool_ = {device, pool, "create a command pool"};
}

Queue::~Queue() { drain(); }

void Queue::drain() const { device_.table().vkQueueWaitIdle(queue_); }

void Queue::begin() {
  // Only a program that has seen the device idle starts again with a short batch.
  const uint32_t length = commandsPerBatch_;
  progress();
  commandsPerBatch_ = length;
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
void Queue::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
  if (std::exchange(isPublishing_, false)) {
    stages |= VK_PIPELINE_STAGE_HOST_BIT;
    accesses |= VK_ACCESS_HOST_READ_BIT;
  }
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = writesOf(lastWork_),
                               .dstAccessMask = accesses};
  device_.table().vkCmdPipelineBarrier(current_.commands, stageOf(lastWork_), stages, 0, 1, &memory,
                                       0, nullptr, 0, nullptr);
}

void Queue::openCommand() {
  recordUpload();
  if (current_.commandCount >= commandsPerBatch_) {
    commandsPerBatch_ = std::min(4 * commandsPerBatch_, kLongestBatch);
    flush();
  }
  if (current_.commands == VK_NULL_HANDLE) begin();
}

VkCommandBuffer Queue::nextCommand(Work work) {
  openCommand();
  ++current_.commandCount;
  barrier(stageOf(work), readsOf(work) | writesOf(work));
  lastWork_ = work;
  accesses_.clear();
  return current_.commands;
}

bool Queue::mayJoin(const Access& access) const {
  return !accesses_.empty() && accesses_.size() < kMostAccesses &&
         std::ranges::none_of(accesses_, [&](const Access& other) {
           return (access.isWrite || other.isWrite) && access.buffer == other.buffer &&
                  access.start < other.end && other.start < access.end;
         });
}

VkCommandBuffer Queue::nextTransfer(Region to, uint64_t written, const Region* from,
                                    uint64_t read) {
  const Access write{to.buffer.get(), to.offset, to.offset + written, true};
  const Access source =
      from == nullptr ? Access{} : Access{from->buffer.get(), from->offset, from->offset + read};
  // The host may read one result as the sign that earlier ones have arrived.
  const bool isOrderSeen = isPublishing_ && !to.buffer.mapped().empty();
  if (mayJoin(write) && mayJoin(source) && !isOrderSeen) {
    openCommand();
  } else {
    nextCommand(Work::Transfer);
  }
  if (from != nullptr) accesses_.push_back(source);
  accesses_.push_back(write);
  return current_.commands;
}

void Queue::writeInline(Region to, std::span<const uint8_t> bytes) {
  const Access write{to.buffer.get(), to.offset, to.offset + bytes.size(), true};
  const bool continues = !upload_.empty() && accesses_.back().buffer == write.buffer &&
                         accesses_.back().end == write.start &&
                         upload_.size() + bytes.size() <= kLargestInline && mayJoin(write);
  if (continues) {
    accesses_.back().end = write.end;
  } else {
    nextTransfer(to, bytes.size());
  }
  upload_.insert(upload_.end(), bytes.begin(), bytes.end());
}

void Queue::recordUpload() {
  if (upload_.empty()) return;
  device_.table().vkCmdUpdateBuffer(current_.commands, accesses_.back().buffer,
                                    accesses_.back().start, upload_.size(), upload_.data());
  upload_.clear();
}

void Queue::holdUntil(VkSemaphore semaphore, uint64_t value) {
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo wait{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .waitSemaphoreValueCount = 1,
      .pWaitSemaphoreValues = &value};
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &wait,
                            .waitSemaphoreCount = 1,
                            .pWaitSemaphores = &semaphore,
                            .pWaitDstStageMask = &stages};
  check(device_.table().vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "submit work");
}

void Queue::flush() {
  check(submission_, "submit work");
  if (current_.commands == VK_NULL_HANDLE) return;
  recordUpload();
  barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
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
  if (result == VK_TIMEOUT) return false;
  check(result, "finish the work");
  notePassed(mark);
  return true;
}

void Queue::notePassed(uint64_t mark) const {
  for (uint64_t known = passed_; known < mark;) {
    if (passed_.compare_exchange_weak(known, mark)) return;
  }
}

void Queue::finish() {
  flush();
  waitFor(batchCount_);
  progress();
}

uint64_t Queue::progress() {
  if (uint64_t value = passed_; value < batchCount_) {
    check(device_.table().vkGetSemaphoreCounterValue(device_.get(), progress_.get(), &value),
          "follow the work");
    notePassed(value);
  }
  const uint64_t finished = passed_;
  while (!submitted_.empty() && submitted_.front().number <= finished) {
    spare_.push_back(submitted_.front().commands);
    submitted_.pop_front();
  }
  if (finished == mark()) {
    current_.kept.clear();
    commandsPerBatch_ = kShortestBatch;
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
  if (bytes.empty()) return;
  if (bytes.size() <= kLargestInline && (to.offset | bytes.size()) % 4 == 0)
    return writeInline(to, bytes);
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
    device_.table().vkCmdCopyBuffer(nextTransfer(to, size, &from, size), from.buffer.get(),
                                    to.buffer.get(), 1, &region);
}

void Queue::fill(Region to, uint64_t size, uint32_t word) {
  const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(word);
  const uint64_t head = std::min(size, (0 - to.offset) % 4);
  const uint64_t middle = (size - head) / 4 * 4;
  write(to, std::span(bytes).subspan(to.offset % 4, head));
  if (middle != 0)
    device_.table().vkCmdFillBuffer(nextTransfer(to + head, middle), to.buffer.get(),
                                    to.offset + head, middle, word);
  write(to + head + middle, std::span(bytes).first(size - head - middle));
}

std::span<const uint8_t> Queue::readPiece(Region from, uint64_t most) {
  if (readback_ == nullptr)
    readback_ = std::make_unique<Buffer>(device_, kStagingBytes, Memory::Readback);
  const auto size = static_cast<size_t>(std::min(kStagingBytes, most));
  copy({*readback_}, from, size);
  finish();
  readback_->invalidate(size);
  return readback_->mapped().first(size);
}

void Queue::read(Region from, std::span<uint8_t> bytes) {
  for (size_t at = 0; at < bytes.size(); at += kStagingBytes)
    std::ranges::copy(readPiece(from + at, bytes.size() - at), &bytes[at]);
}

std::optional<std::vector<uint8_t>> Queue::readIfChanged(Region from,
                                                         std::span<const uint8_t> known) {
  for (size_t at = 0; at < known.size(); at += kStagingBytes) {
    const std::span<const uint8_t> piece = readPiece(from + at, known.size() - at);
    if (std::memcmp(piece.data(), &known[at], piece.size()) == 0) continue;
    std::vector<uint8_t> bytes(known.begin(), known.end());
    read(from + at, std::span(bytes).subspan(at));
    return bytes;
  }
  return std::nullopt;
}

}  // namespace ptxvk::vulkan
