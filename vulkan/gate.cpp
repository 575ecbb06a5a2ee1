#include "vulkan/gate.h"

namespace ptxvk::vulkan {

Gate::Gate(Queue& queue) : queue_(queue), opened_(makeTimeline(queue.device())) {}

uint64_t Gate::close() {
  queue_.flush();
  const Device& device = queue_.device();
  // What the host wrote in the meantime must reach the later commands.
  const VkMemoryBarrier hostWrites{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_HOST_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  device.table().vkCmdPipelineBarrier(
      queue_.nextCommand(Work::Transfer), VK_PIPELINE_STAGE_HOST_BIT,
      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &hostWrites, 0, nullptr, 0, nullptr);

  queue_.holdUntil(opened_.get(), ticketCount_ + 1);
  return ++ticketCount_;
}

void Gate::open(uint64_t ticket) const {
  const VkSemaphoreSignalInfo signal{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                     .semaphore = opened_.get(),
                                     .value = ticket};
  const Device& device = queue_.device();
  check(device.table().vkSignalSemaphore(device.get(), &signal), "resume the work");
}

}  // namespace ptxvk::vulkan
