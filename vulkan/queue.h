#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "vulkan/buffer.h"
#include "vulkan/owned.h"

namespace ptxvk::vulkan {

/// Runs commands one after another, in batches. Nothing waits unless asked to.
class Queue {
 public:
  explicit Queue(const Device& device);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  [[nodiscard]] const Device& device() const { return device_; }

  /// Where to record one command, which sees the effects of all earlier ones.
  VkCommandBuffer nextCommand();
  /// Holds an object until the commands recorded so far have finished.
  void keepAlive(std::shared_ptr<const void> object) { current_.kept.push_back(std::move(object)); }

  /// Submits what has been recorded.
  void flush();
  /// Also waits for it.
  void finish();

  /// A copy of `bytes` that the device can read. Keep it alive past the command that does.
  std::shared_ptr<Buffer> stage(std::span<const uint8_t> bytes) const;
  void write(const Buffer& buffer, uint64_t offset, std::span<const uint8_t> bytes);
  /// Offset and size are multiples of 4.
  void clear(const Buffer& buffer, uint64_t offset, uint64_t size);
  /// Waits.
  std::vector<uint8_t> read(const Buffer& buffer, uint64_t offset, uint64_t size);

 private:
  struct Batch {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    uint32_t commandCount = 0;
    /// The semaphore's value once it has finished.
    uint64_t number = 0;
    std::vector<std::shared_ptr<const void>> kept;
  };

  void begin();
  void barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const;
  void retireFinished();

  const Device& device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  OwnedCommandPool pool_;
  OwnedSemaphore progress_;
  Batch current_;
  std::deque<Batch> submitted_;
  std::vector<VkCommandBuffer> spare_;
  uint64_t batchCount_ = 0;
};

}  // namespace ptxvk::vulkan
