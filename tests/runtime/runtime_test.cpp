#include <gmock/gmock.h>

#include "runtime/core/devices.h"
#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "runtime/images/textures.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

using namespace runtime;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <typename T>
std::span<const uint8_t> bytes(const T& value) {
  return bytesOf(std::span(&value, 1));
}

TEST(Pool, NeverHandsOutZeroAndReusesWhatIsFreed) {
  Pool& pool = sharedContext().pool();
  for (int round = 0; round < 3; ++round) {
    const Allocation most(pool, pool.size() / 4 * 3);
    EXPECT_NE(most.pointer(32), 0U);
    EXPECT_LE(most.pointer(32) + most.size(), pool.limit());
    EXPECT_THAT([&] { return Allocation(pool, pool.size() / 2).size(); },
                ThrowsMessage<PoolError>(HasSubstr("--pool-size")));
  }
}

TEST(Devices, GpuIsPreferredAndUnusableOnesAreExplained) {
  const std::vector<vulkan::DeviceInfo> devices{
      {.name = "llvmpipe", .type = VK_PHYSICAL_DEVICE_TYPE_CPU},
      {.name = "Old",
       .type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
       .whyUnusable = "it lacks shaderInt64"},
      {.name = "Radeon 780M", .type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU}};
  EXPECT_EQ(chooseDevice(devices, ""), 2U);
  EXPECT_EQ(chooseDevice(devices, "0"), 0U);
  EXPECT_EQ(chooseDevice(devices, "lavapipe"), 0U);
  EXPECT_EQ(chooseDevice(devices, "radeon"), 2U);
  EXPECT_THAT([&] { chooseDevice(devices, "1"); },
              ThrowsMessage<InputError>(HasSubstr("lacks shaderInt64")));
}

TEST(Module, TranslatesLazilyAndOnce) {
  Module module(sharedContext(),
                Program({"two.ptx", Snippet{"ret;", ".entry bad() { oops; }"}.text()}));
  EXPECT_EQ(&module.kernel("k"), &module.kernel("k"));
  EXPECT_THAT([&] { module.kernel("bad"); },
              ThrowsMessage<KernelError>(HasSubstr("two.ptx:4:16: error")));
  EXPECT_THAT([&] { module.kernel("missing"); },
              ThrowsMessage<KernelError>(HasSubstr("it has 'bad', 'k'")));
}

TEST(Kernel, RefusesShapesPastTheLimits) {
  Module module(sharedContext(), Program({"k.ptx", Snippet{"ret;"}.text()}));
  const auto launch = [&](LaunchShape shape) {
    return [&, shape] { module.kernel("k").launch(shape, bytes(0U)); };
  };
  EXPECT_THAT(launch({.block = {64, 32, 1}}),
              ThrowsMessage<KernelError>(HasSubstr("is 2048, and the limit is 1024")));
  EXPECT_THAT(launch({.grid = {0, 1, 1}}),
              ThrowsMessage<KernelError>(HasSubstr("grid's width is 0")));
  EXPECT_THAT(launch({.dynamicSharedBytes = 1 << 30}),
              ThrowsMessage<KernelError>(HasSubstr("shared memory")));
}

TEST(Queue, KeepsManyBatchesOfWritesAndLaunchesInOrder) {
  Context& context = sharedContext();
  Module module(
      context,
      Program(
          {"k.ptx",
           Snippet{"ld.param.u32 %r1, [output]; ld.global.u32 %r2, [%r1]; ld.const.u32 %r3, [step];"
                   "mad.lo.u32 %r2, %r2, 3, %r3; st.global.u32 [%r1], %r2;",
                   ".const .u32 step;"}
               .text()}));
  Allocation total(context.pool(), 4);
  total.clear();
  uint32_t expected = 0;
  for (uint32_t step = 0; step < 500; ++step) {
    module.writeVariable("step", bytes(step));
    module.kernel("k").launch({}, bytes(static_cast<uint32_t>(total.pointer(32))));
    expected = expected * 3 + step;
  }
  EXPECT_THAT(total.read(), testing::ElementsAreArray(bytes(expected)));
}

Bytes afterSurfaceStores(const std::string& store) {
  Context& context = sharedContext();
  Module module(context,
                Program({"k.ptx", Snippet{"mov.u32 %r1, %tid.x; cvt.u16.u32 %h1, %r1;" + store,
                                          ".global .surfref s;"}
                                      .text()}));
  Image image(context.images(), {ir::Type::U8, 4}, {{16, 1, 1}});
  image.write(Bytes(64, 0xff));
  module.writeVariable("s", bytes(image.handle()));
  module.kernel("k").launch({.block = {64, 1, 1}}, bytes(0U));
  context.synchronize();
  return image.read();
}

TEST(Surfaces, ThreadsMayStorePartsOfOneTexel) {
  const Bytes texels = afterSurfaceStores("sust.b.1d.b8.trap [s, {%r1}], {%h1};");
  for (size_t i = 0; i < texels.size(); ++i) EXPECT_EQ(texels[i], i);
}

TEST(Surfaces, TrapModeReportsAStoreOutside) {
  EXPECT_THAT([] { afterSurfaceStores("sust.b.1d.b32.trap [s, {64}], {%r1};"); },
              ThrowsMessage<KernelError>(HasSubstr("out of range")));
}

TEST(Textures, HandlesComeBackWhenTexturesAreDestroyed) {
  Context& context = sharedContext();
  const Allocation memory(context.pool(), 64);
  for (int i = 0; i < 5000; ++i)
    ASSERT_NE(Texture(context.images(), {.memory = memory}, {}).handle(), 0U);
}

TEST(Kernel, RebindingAndWritingConstantsBetweenLaunchesSubmitsNothing) {
  Context& context = sharedContext();
  Module module(
      context,
      Program({"k.ptx", Snippet{"tex.1d.v4.u32.s32 {%r1, %r2, %r3, %r4}, [t, {0}]; ld.const.u32 "
                                "%r2, [c]; mul.lo.u32 %r1, %r1, %r2;"
                                "ld.param.u32 %r5, [output]; red.global.add.u32 [%r5], %r1;",
                                ".global .texref t; .const .u32 c;"}
                            .text()}));
  Allocation memory(context.pool(), 64);
  memory.write(0, bytesOf<uint32_t>(Words{0, 0, 0, 0, 1, 0, 0, 0, 10, 0, 0, 0, 100}));
  const auto step = [&](uint32_t i) {
    const Texture texture(context.images(), {memory, uint64_t{16} * i, {ir::Type::U32}}, {});
    module.writeVariable("t", bytes(texture.handle()));
    module.writeVariable("c", bytes(i));
    module.kernel("k").launch({}, bytes(static_cast<uint32_t>(memory.pointer(32))));
  };
  step(1);
  context.synchronize();
  const uint64_t finished = context.queue().mark();
  step(2);
  step(3);
  EXPECT_EQ(context.queue().mark(), finished + 1);
  EXPECT_EQ(context.queue().progress(), finished);
  const Bytes result = memory.read();
  EXPECT_TRUE(std::ranges::equal(std::span(result).first(4), bytes(321U)));
}

}  // namespace
}  // namespace ptxvk::test
