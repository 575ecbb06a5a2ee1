// What the runtime asks of a driver's queues.
#include <gmock/gmock.h>

#include "runtime/core/module.h"
#include "tests/support/hook.h"
#include "tests/support/text.h"
#include "vulkan/instance.h"

namespace ptxvk::test {
namespace {

using Barriers = Hook<&VolkDeviceTable::vkCmdPipelineBarrier>;

TEST(Queue, IsOfAFamilyWithoutGraphicsIfThereIsOne) {
  VkPhysicalDevice device = vulkan::Instance::get().devices().back().handle;
  const auto original =
      std::exchange(vkGetPhysicalDeviceQueueFamilyProperties,
                    [](VkPhysicalDevice, uint32_t* count, VkQueueFamilyProperties* families) {
                      *count = 3;
                      if (families == nullptr) return;
                      families[0] = {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 1, 64};
                      families[1] = {VK_QUEUE_TRANSFER_BIT, 1, 64};
                      families[2] = {VK_QUEUE_COMPUTE_BIT, 1, 64};
                    });
  EXPECT_EQ(vulkan::describeDevice(device).queueFamily, 2U);
  vkGetPhysicalDeviceQueueFamilyProperties = original;
}

TEST(Queue, PublishesToTheHostAfterEachKernelThatMayWritePinnedMemory) {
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

  size_t hostBarriers = 0;
  const Barriers barriers(context.device(), [&](auto, auto, VkPipelineStageFlags to, auto...) {
    hostBarriers += (to & VK_PIPELINE_STAGE_HOST_BIT) != 0 ? 1 : 0;
  });
  launch();
  launch();
  launch();
  // Each comes before the next kernel, which may wait for the host.
  EXPECT_EQ(hostBarriers, 2U);
  context.synchronize();
}

TEST(Queue, HasBarriersOnlyBetweenTransfersThatConflict) {
  runtime::Context context({.poolBytes = 1 << 20});
  const runtime::Allocation memory(context.pool(), 64);
  const vulkan::Region start = memory.region();
  vulkan::Queue& queue = context.queue();
  queue.nextCommand(vulkan::Work::Compute);
  const Barriers barriers(context.device());

  queue.fill(start, 16, 0x01010101);
  queue.fill(start + 16, 16, 0x02020202);
  queue.write(start + 48, runtime::Bytes(16, 4));
  EXPECT_EQ(barriers.count, 1U);
  queue.copy(start + 32, start + 8, 16);
  EXPECT_EQ(barriers.count, 2U) << "it reads what was written";
  queue.fill(start + 8, 4, 0x03030303);
  EXPECT_EQ(barriers.count, 3U) << "it writes what was read";
  queue.write(start + 8, runtime::Bytes(4, 5));
  EXPECT_EQ(barriers.count, 4U) << "it writes what was written";

  runtime::Bytes expected;
  for (const uint8_t value : {1, 1, 5, 1, 2, 2, 2, 2, 1, 1, 2, 2, 4, 4, 4, 4})
    expected.insert(expected.end(), 4, value);
  EXPECT_EQ(memory.read(), expected);
}

TEST(Queue, MergesUploadsThatFollowEachOther) {
  runtime::Context context({.poolBytes = 1 << 20});
  runtime::Allocation memory(context.pool(), 40);
  const Hook<&VolkDeviceTable::vkCmdUpdateBuffer> updates(context.device());
  runtime::Bytes expected;
  for (uint8_t i = 0; i < 10; ++i) {
    memory.write(expected.size(), runtime::Bytes(4, i));
    expected.insert(expected.end(), 4, i);
  }
  EXPECT_EQ(memory.read(), expected);
  EXPECT_EQ(updates.count, 1U);
}

TEST(Queue, SubmitsEarlyOnlyForCommandsThatWaitForEachOther) {
  runtime::Context context({.poolBytes = 1 << 20});
  const runtime::Allocation memory(context.pool(), 800);
  vulkan::Queue& queue = context.queue();
  queue.finish();
  const Hook<&VolkDeviceTable::vkQueueSubmit> submissions(context.device());
  for (uint64_t i = 0; i < 100; ++i) queue.fill(memory.region() + 8 * i, 4);
  EXPECT_EQ(submissions.count, 0U);
  for (uint64_t i = 0; i < 100; ++i) queue.fill(memory.region(), 4);
  EXPECT_EQ(submissions.count, 1U);
}

}  // namespace
}  // namespace ptxvk::test
