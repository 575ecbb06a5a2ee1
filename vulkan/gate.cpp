#include "vulkan/gate.h"

namespace ptxvk::vulkan {

Gate::Gate(Queue& queue) : queue_(queue) {
  const VkSemaphoreTypeCreateInfo timeline{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  opened_ = {queue.device(),
             VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline},
             "create a semaphore"};
}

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

  // A wait holds back all that is submitted after it.
  const uint64_t ticket = ticketCount_ + 1;
  VkSemaphore semaphore = opened_.get();
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo wait{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .waitSemaphoreValueCount = 1,
      .pWaitSemaphoreValues = &ticket};
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &wait,
                            .waitSemaphoreCount = 1,
                            .pWaitSemaphores = &semaphore,
                            .pWaitDstStageMask = &stages};
  VkQueue queue = VK_NULL_HANDLE;
  device.table().vkGetDeviceQueue(device.get(), device.info().queueFamily, 0, &queue);
  check(device.table().vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE), "submit work");
  return ticketCount_ = ticket;
}

void Gate::open(uint64_t ticket) const {
  const VkSemaphoreSignalInfo signal{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                     .semaphore = opened_.get(),
                                     .value = ticket};
  const Device& device = queue_.device();
  check(device.table().vkSignalSemaphore(device.get(), &signal), "resume the work");
}

}  // namespace ptxvk::vulkan
