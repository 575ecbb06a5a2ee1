// Memory that is taken as it is needed, and kernels that reach more than one pool.
#include <gmock/gmock.h>
#include <vk_mem_alloc.h>

#include <deque>

#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "tests/support/hook.h"
#include "tests/support/text.h"

namespace ptxvk::test {
namespace {

using namespace runtime;

constexpr uint64_t kMiB = 1 << 20;

uint64_t reservedBytes(const Context& context) {
  VmaTotalStatistics statistics{};
  vmaCalculateStatistics(context.device().allocator(), &statistics);
  return statistics.total.statistics.blockBytes;
}

Program programOf(const char* body, uint32_t addressSize) {
  return Program(
      {"test.ptx",
       Snippet{std::string("ld.param.PTR %a0, [output];") + body, "", addressSize}.text()});
}

constexpr const char* kIncrement =
    "ld.global.u32 %r0, [%a0]; add.u32 %r0, %r0, 1; st.global.u32 [%a0], %r0;";
constexpr const char* kIncrementBehind =
    "ld.global.PTR %a0, [%a0]; ld.global.u32 %r0, [%a0]; add.u32 %r0, %r0, 1; st.global.u32 [%a0], "
    "%r0;";

TEST(Pools, ReserveLittleMoreThanIsAllocated) {
  Context context({.poolBytes = 2048 * kMiB, .growsPool = true, .pinnedBytes = 1024 * kMiB});
  if (!context.device().info().canGrowBuffers()) GTEST_SKIP() << "the device has no sparse buffers";
  const Allocation onDevice(context.pool(), 32 * kMiB);
  const Allocation pinned(context.extraPools().pinnedWithRoom(32 * kMiB), 32 * kMiB);
  EXPECT_LE(reservedBytes(context), 128 * kMiB);
}

TEST(Pools, PinnedMemoryIsLimitedByWhatIsInUse) {
  Context context({.poolBytes = kMiB, .pinnedBytes = 128 * kMiB});
  ExtraPools& extra = context.extraPools();
  for (const uint64_t size : {60 * kMiB, 100 * kMiB, 120 * kMiB})
    EXPECT_EQ(Allocation(extra.pinnedWithRoom(size), size).size(), size);
  EXPECT_LE(reservedBytes(context), 200 * kMiB);
  const Allocation kept(extra.pinnedWithRoom(100 * kMiB), 100 * kMiB);
  EXPECT_THROW(extra.pinnedWithRoom(30 * kMiB), PoolError);
}

class Reach : public testing::TestWithParam<uint32_t> {
 protected:
  void launch(Module& module, uint64_t pointer) {
    module.kernel("k").launch({}, lowBytes(pointer, GetParam() / 8));
  }
  Bytes lastWordOf(const Allocation& memory) {
    Bytes word(4);
    context.queue().read(memory.region() + (memory.size() - 4), word);
    return word;
  }
  static uint64_t lastPointerOf(const Allocation& memory) {
    return memory.pointer(GetParam()) + memory.size() - 4;
  }

  Context context{{.poolBytes = 256 * kMiB,
                   .growsPool = true,
                   .pinnedBytes = 512 * kMiB,
                   .extraBytes = 128 * kMiB}};
  std::deque<Allocation> blocks;
};

INSTANTIATE_TEST_SUITE_P(AddressSizes, Reach, testing::Values(32, 64),
                         testing::PrintToStringParamName());

TEST_P(Reach, PoolKeepsItsContentsAndPointersAsItGrows) {
  Module module(context, programOf(kIncrement, GetParam()));
  for (const uint64_t size : {kMiB, 9 * kMiB, 40 * kMiB}) {
    blocks.emplace_back(context.pool(), size).write(size - 4, lowBytes(0, 4));
    for (const Allocation& block : blocks) launch(module, lastPointerOf(block));
  }
  for (size_t i = 0; i < blocks.size(); ++i) EXPECT_EQ(lastWordOf(blocks[i]), lowBytes(3 - i, 4));
  context.synchronize();

  launch(module, context.pool().start(GetParam()) + 200 * kMiB);
  if (context.device().info().canGrowBuffers()) {
    EXPECT_THROW(context.synchronize(), KernelError);
  }
}

TEST_P(Reach, KernelsFollowPointersIntoEveryPool) {
  Module module(context, programOf(kIncrementBehind, GetParam()));
  Allocation link(context.pool(), 8);
  ExtraPools& extra = context.extraPools();
  constexpr uint64_t kSize = 60 * kMiB;
  for (const bool isPinned : {true, true, false, true}) {
    Pool& pool = isPinned ? extra.pinnedWithRoom(kSize) : extra.deviceWithRoom(kSize, 256);
    extra.open(pool);
    blocks.emplace_back(pool, kSize).write(kSize - 4, lowBytes(0, 4));
    for (const Allocation& block : blocks) {
      link.write(0, lowBytes(lastPointerOf(block), 8));
      launch(module, link.pointer(GetParam()));
    }
  }
  EXPECT_EQ(extra.openCount(), 4U);
  for (size_t i = 0; i < blocks.size(); ++i) EXPECT_EQ(lastWordOf(blocks[i]), lowBytes(4 - i, 4));
  context.synchronize();

  link.write(0, lowBytes(0, 8));
  launch(module, link.pointer(GetParam()));
  EXPECT_THROW(context.synchronize(), KernelError);
}

TEST(Pools, PinnedMemoryCostsAKernelNothingUntilItIsPassedAPointerThere) {
  Context context({.poolBytes = kMiB, .pinnedBytes = kMiB});
  Module module(context, programOf(kIncrement, 64));
  Allocation onDevice(context.pool(), 4);
  const auto launchOn = [&](Allocation& memory) {
    memory.clear();
    module.kernel("k").launch({}, lowBytes(memory.pointer(64), 8));
    EXPECT_EQ(memory.read(), lowBytes(1, 4));
  };
  launchOn(onDevice);
  const Hook<&VolkDeviceTable::vkCreateShaderModule> translations(context.device());
  Allocation pinned(context.extraPools().pinnedWithRoom(4), 4);
  context.extraPools().open(pinned.pool());
  launchOn(onDevice);
  EXPECT_EQ(translations.count, 0U);
  launchOn(pinned);
  EXPECT_EQ(translations.count, 1U);
}

TEST(Pools, APointerThatIsJoinedFromHalvesMayPointAnywhere) {
  Context context({.poolBytes = kMiB, .pinnedBytes = kMiB});
  Allocation link(context.pool(), 8);
  Allocation pinned(context.extraPools().pinnedWithRoom(4), 4);
  context.extraPools().open(pinned.pool());
  link.write(0, lowBytes(pinned.pointer(64), 8));
  for (const std::string join : {"mov.b64 %a1, {%r0, %r1};",
                                 "cvt.u64.u32 %a1, %r0; cvt.u64.u32 %a2, %r1; shl.b64 %a2, %a2, "
                                 "32; or.b64 %a1, %a1, %a2;"}) {
    const std::string body =
        "ld.global.v2.u32 {%r0, %r1}, [%a0];" + join + "st.global.u32 [%a1], 7;";
    Module module(context, programOf(body.c_str(), 64));
    pinned.clear();
    module.kernel("k").launch({}, lowBytes(link.pointer(64), 8));
    EXPECT_EQ(pinned.read(), lowBytes(7, 4)) << join;
  }
}

}  // namespace
}  // namespace ptxvk::test
