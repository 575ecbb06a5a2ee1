// A context on an application's own device.

#include <ptxvk_vulkan.h>

#include <cstring>

#include "examples/plain_vulkan/gpu.h"
#include "tests/api/api.h"

namespace ptxvk::test {
namespace {

ptxvk_vulkan_device deviceOf(const Gpu& gpu) {
  return {gpu.instance, gpu.physicalDevice, gpu.device, &gpu.creation, gpu.queueFamily, 0};
}

class Adoption : public ApiTest {
 protected:
  void SetUp() override {
    const ptxvk_vulkan_device device = deviceOf(gpu);
    ASSERT_OK(ptxvk_context_adopt(&device, &options, &context));
  }

  Gpu gpu{{"shaderInt64", "bufferDeviceAddress", "timelineSemaphore"}, {}};
};

TEST_F(Adoption, ApplicationUsesThePoolWithNoCopyAndNoWait) {
  load(moduleWith("add.u32 %r0, %r0, %t;"));
  const Gpu::Buffer own = gpu.makeBuffer(16);
  VkBuffer pool = ptxvk_pool_buffer(context);
  const VkDeviceSize offset = memory;
  ASSERT_OK(ptxvk_submit(context));
  gpu.run([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, pool, offset, 16, 100); });
  ASSERT_OK(launch());
  ASSERT_OK(ptxvk_submit(context));
  gpu.run([&](VkCommandBuffer commands) {
    // The validation layer checks that the pool may serve so.
    vkCmdBindVertexBuffers(commands, 0, 1, &pool, &offset);
    vkCmdBindIndexBuffer(commands, pool, offset, VK_INDEX_TYPE_UINT32);
    const VkBufferCopy copy{offset, 0, 16};
    vkCmdCopyBuffer(commands, pool, own.handle, 1, &copy);
  });
  Words seen(4);
  std::memcpy(seen.data(), own.mapped, 16);
  EXPECT_EQ(seen, (Words{100, 101, 102, 103}));
}

TEST_F(Adoption, KernelsUseOnlyWhatTheDeviceHasEnabled) {
  load(moduleWith(
      "st.shared.u8 [bytes], %t; st.global.u8 [%a+1], %t; atom.global.add.f32 %r1, [%a], 0.0;"
      "shfl.sync.bfly.b32 %r0, %t, 1, 31, 15;",
      ".shared .b8 bytes[4];"));
  ASSERT_OK(launch());
  EXPECT_EQ(results(), (Words{1, 0, 3, 2}));
  load(moduleWith("cvt.rn.f64.u32 %d, %t; mul.f64 %d, %d, %d; cvt.rzi.u32.f64 %r0, %d;"));
  ASSERT_OK(launch());
  EXPECT_EQ(results(), (Words{0, 1, 4, 9}));
  load(moduleWith("atom.global.add.u64 %d, [%a], 1;"));
  EXPECT_FAILURE(launch(), PTXVK_ERROR_KERNEL, "shaderBufferInt64Atomics");
  ptxvk_handle image = 0;
  const ptxvk_texels texels{"f32", 1, {4}};
  EXPECT_FAILURE(ptxvk_image_create(context, &texels, &image), PTXVK_ERROR_DEVICE,
                 "descriptorBindingPartiallyBound");
}

TEST_F(Adoption, DeviceThatLacksAFeatureOrTheQueueIsRefused) {
  ptxvk_context* second = nullptr;
  ptxvk_vulkan_device device = deviceOf(gpu);
  device.queue_index = 1;
  EXPECT_FAILURE(ptxvk_context_adopt(&device, nullptr, &second), PTXVK_ERROR_INPUT,
                 "without queue 1");
  const Gpu lacking({"shaderInt64", "bufferDeviceAddress"}, {});
  device = deviceOf(lacking);
  EXPECT_FAILURE(ptxvk_context_adopt(&device, nullptr, &second), PTXVK_ERROR_INPUT,
                 "timelineSemaphore");
}

}  // namespace
}  // namespace ptxvk::test
