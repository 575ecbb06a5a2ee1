#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "vulkan/buffer.h"
#include "vulkan/owned.h"

namespace ptxvk::vulkan {

enum class Work : uint8_t { Compute, Transfer };

/// A place in a buffer.
struct Region {
  const Buffer& buffer;
  uint64_t offset = 0;

  Region operator+(uint64_t bytes) const { return {buffer, offset + bytes}; }
};

/// A semaphore that counts, from 0.
OwnedSemaphore makeTimeline(const Device& device);

/// Runs commands in batches, with the effect of one after another. Nothing waits unless asked to.
class Queue {
 public:
  explicit Queue(const Device& device);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  [[nodiscard]] const Device& device() const { return device_; }

  /// Where to record one command, which sees the effects of all earlier ones.
  VkCommandBuffer nextCommand(Work work);
  /// The same for a transfer that touches only those bytes, and so may overlap other such ones.
  VkCommandBuffer nextTransfer(Region to, uint64_t written, const Region* from = nullptr,
                               uint64_t read = 0);
  /// Lets the host see what the latest command writes to mapped memory, before later work runs.
  /// Some drivers flush their caches for the host only then.
  void publishToHost() { isPublishing_ = true; }
  /// Holds back all that has not been submitted yet, until a semaphore has that value.
  void holdUntil(VkSemaphore semaphore, uint64_t value);
  /// Holds an object until the commands recorded so far have finished.
  void keepAlive(std::shared_ptr<const void> object) { current_.kept.push_back(std::move(object)); }

  /// A number that stands for all the commands recorded so far.
  [[nodiscard]] uint64_t mark() const { return batchCount_ + (hasUnsubmitted() ? 1 : 0); }
  [[nodiscard]] bool hasUnsubmitted() const { return current_.commands != VK_NULL_HANDLE; }
  /// Submits what has been recorded.
  void flush();
  /// Also waits for it.
  void finish();
  /// Waits for what has been submitted, and never throws. This is for destructors.
  void drain() const;
  /// The latest mark that the device has passed.
  uint64_t progress();
  /// Waits for a mark that has been submitted. Any thread may call this at any time.
  /// Returns false if the time has run out first.
  bool waitFor(uint64_t mark, uint64_t nanoseconds = UINT64_MAX) const;

  /// A copy of `bytes` that the device can read. Keep it alive past the command that does.
  std::shared_ptr<Buffer> stage(std::span<const uint8_t> bytes);
  void write(Region to, std::span<const uint8_t> bytes);
  void copy(Region to, Region from, uint64_t size);
  /// Each byte gets the byte of `word` that its offset picks.
  void fill(Region to, uint64_t size, uint32_t word = 0);
  /// Waits.
  void read(Region from, std::span<uint8_t> bytes);
  /// Waits. Returns nothing, and is quicker, if the bytes there are the same as `known`.
  std::optional<std::vector<uint8_t>> readIfChanged(Region from, std::span<const uint8_t> known);

 private:
  struct Batch {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    /// Transfers with no barrier between them count as one command, since they run together.
    uint32_t commandCount = 0;
    /// The semaphore's value once it has finished.
    uint64_t number = 0;
    std::vector<std::shared_ptr<const void>> kept;
  };

  /// The bytes that a transfer reads or writes.
  struct Access {
    VkBuffer buffer = VK_NULL_HANDLE;
    uint64_t start = 0;
    uint64_t end = 0;
    bool isWrite = false;
  };

  void begin();
  void openCommand();
  [[nodiscard]] bool mayJoin(const Access& access) const;
  void writeInline(Region to, std::span<const uint8_t> bytes);
  void recordUpload();
  void notePassed(uint64_t mark) const;
  /// It is valid until the next.
  std::span<const uint8_t> readPiece(Region from, uint64_t most);
  void fenceOffForeignWork() const;
  void barrier(VkPipelineStageFlags stages, VkAccessFlags accesses);

  const Device& device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  OwnedCommandPool pool_;
  OwnedSemaphore progress_;
  Batch current_;
  std::deque<Batch> submitted_;
  std::vector<VkCommandBuffer> spare_;
  uint64_t batchCount_ = 0;
  /// The latest mark that is known to be passed. Asking the driver takes a system call.
  mutable std::atomic<uint64_t> passed_ = 0;
  /// Later work may depend on a batch that was not taken, so a failure stays.
  VkResult submission_ = VK_SUCCESS;
  uint32_t commandsPerBatch_;
  Work lastWork_ = Work::Transfer;
  bool isPublishing_ = false;
  /// Of the commands since the last barrier, if those are all known. Otherwise empty.
  std::vector<Access> accesses_;
  /// The latest command, if that is a small upload which the next may extend. It is not recorded
  /// yet, and its place is the last of `accesses_`.
  std::vector<uint8_t> upload_;
  /// Staged since the queue was last seen idle.
  uint64_t stagedBytes_ = 0;
  std::unique_ptr<Buffer> readback_;
};

}  // namespace ptxvk::vulkan
