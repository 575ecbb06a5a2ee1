// What the runtime asks of a driver's queues.
#include <gmock/gmock.h>

#include "runtime/core/module.h"
#include "tests/support/text.h"
#include "vulkan/instance.h"

namespace ptxvk::test {
namespace {

TEST(Queue, IsOfAFamilyWithoutGraphicsIfThereIsOne) {
  VkPhysicalDevice device = vulkan::Instance::get().devices().back().handle;
  const auto real =
      std::exchange(vkGetPhysicalDeviceQueueFamilyProperties,
                    [](VkPhysicalDevice, uint32_t* count, VkQueueFamilyProperties* families) {
                      *count = 3;
                      if (families == nullptr) return;
                      families[0] = {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 1, 64};
                      families[1] = {VK_QUEUE_TRANSFER_BIT, 1, 64};
                      families[2] = {VK_QUEUE_COMPUTE_BIT, 1, 64};
                    });
  EXPECT_EQ(vulkan::describeDevice(device).queueFamily, 2U);
  vkGetPhysicalDeviceQueueFamilyProperties = real;
}

TEST(Queue, PublishesToTheHostAfterEachKernelThatMayWritePinnedMemory) {
  static size_t hostBarriers = 0;
  static PFN_vkCmdPipelineBarrier real = nullptr;
  runtime::Context context({.poolBytes = 1 << 20, .pinnedBytes = 1 << 20});
  const runtime::Allocation pinned(context.extraPools().pinnedWithRoom(4), 4);
  context.extraPools().open(pinned.pool());
  runtime::Module module(
      context,
      runtime::Program(
          {"test.ptx",
           Snippet{"ld.param.u64 %a0, [output]; st.global.u32 [%a0], 1;", "", 64}.text()}));
  const auto launch = [&] {
    module.kernel("k").launch({}, runtime::lowBytes(pinned.pointer(64), 8));
  };
  launch();
  context.synchronize();

  real = std::exchange(const_cast<VolkDeviceTable&>(context.device().table()).vkCmdPipelineBarrier,
                       [](VkCommandBuffer commands, VkPipelineStageFlags from,
                          VkPipelineStageFlags to, auto... rest) {
                         hostBarriers += (to & VK_PIPELINE_STAGE_HOST_BIT) != 0 ? 1 : 0;
                         real(commands, from, to, rest...);
                       });
  launch();
  launch();
  launch();
  // Each comes before the next kernel, which may wait for the host.
  EXPECT_EQ(hostBarriers, 2U);
  context.synchronize();
}

}  // namespace
}  // namespace ptxvk::test
