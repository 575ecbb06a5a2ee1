#include "vulkan/timestamps.h"

namespace ptxvk::vulkan {

Timestamps::Timestamps(Queue& queue, uint32_t count) : queue_(queue) {
  if (queue.device().info().timestampBits == 0) throw Error("this device has no timestamps");
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = count};
  pool_ = {queue.device(), info, "create timestamps"};
}

void Timestamps::record(uint32_t slot) {
  const VolkDeviceTable& vk = queue_.device().table();
  VkCommandBuffer commands = queue_.nextCommand(Work::Compute);
  vk.vkCmdResetQueryPool(commands, pool_.get(), slot, 1);
  vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(), slot);
}

double Timestamps::seconds(uint32_t slot) const {
  const Device& device = queue_.device();
  uint64_t ticks = 0;
  check(device.table().vkGetQueryPoolResults(device.get(), pool_.get(), slot, 1, sizeof(ticks),
                                             &ticks, sizeof(ticks),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read a timestamp");
  return static_cast<double>(ticks) * device.info().limits.timestampPeriod * 1e-9;
}

}  // namespace ptxvk::vulkan
